"""The tools. Each checks the asker's role, and has a limit on its time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import OperationalError, connection
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from psycopg.errors import QueryCanceled

from chat.agents import Context, Output, Tool, ToolError, tool
from chat.interview.access.activity import Action, log_once
from chat.interview.workspace.asking import arguments, catalogue, counting, reading, themes
from chat.interview.workspace.asking.access import may_ask
from chat.interview.workspace.asking.boxes import Box, as_data
from chat.interview.workspace.asking.scope import Scope

MAX_QUERY_SECONDS = 15
_TOO_SLOW = "That took too long. Ask about fewer interviews, such as those since a date."


def _query_tool(
    progress: str, template: str = "interview/workspace/asking/box.html"
) -> Callable[[Callable[..., Any]], Tool]:
    return tool(
        effects="database", allowed=may_ask, timeout=MAX_QUERY_SECONDS, progress=progress, template=template
    )


@contextmanager
def _scope_of(context: Context) -> Iterator[Scope]:
    """Yields the chat's journey. A tool's timeout is for each query, so this also starts none after it."""
    deadline = time.monotonic() + MAX_QUERY_SECONDS

    def before_the_deadline(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if time.monotonic() > deadline and "SAVEPOINT" not in sql:  # A rollback must still get through.
            raise ToolError(_TOO_SLOW)
        return execute(sql, *rest)

    try:
        with connection.execute_wrapper(before_the_deadline):
            yield Scope(context.options.journey)
    except OperationalError as error:
        if isinstance(error.__cause__, QueryCanceled):
            raise ToolError(_TOO_SLOW) from error
        raise


def _figures(context: Context, make_box: Callable[[Scope, Any], Box], request: Any) -> Output:
    with _scope_of(context) as scope:
        box = make_box(scope, request)
    log_once(context.user, scope.journey.pk, Action.VIEWED, _("Figures, through Ask your results."))
    return box.as_output()


@_query_tool(gettext_noop("Looking at the questions…"), template="chat/cards/silent.html")
def list_questions(context: Context, request: arguments.ListQuestions) -> Output:
    """List the questions as they are now, or the options of one, a page at a time."""
    with _scope_of(context) as scope:
        if request.question:
            listed = catalogue.options_of(scope.field(request.question), request.skip)
        else:
            listed = catalogue.questions_of(scope, request.skip)
    return Output({}, for_model=as_data(listed))


@_query_tool(gettext_noop("Counting…"))
def count_interviews(context: Context, request: arguments.Count) -> Output:
    """Count the interviews that meet some conditions: started, completed, and the median time to finish."""
    return _figures(context, counting.count, request)


@_query_tool(gettext_noop("Counting…"))
def break_down(context: Context, request: arguments.BreakDown) -> Output:
    """Count each answer to a question. For a number, a scale or a date, also get its median, average,
    range or Net Promoter Score. It can compare groups of people, or periods."""
    return _figures(context, counting.break_down, request)


@_query_tool(gettext_noop("Counting…"))
def drop_off(context: Context, request: arguments.Selection) -> Output:
    """Count the unfinished interviews by the question at which they stopped."""
    return _figures(context, counting.drop_off, request)


@_query_tool(gettext_noop("Reading what people wrote…"))
def read_answers(context: Context, request: arguments.ReadAnswers) -> Output:
    """Read or search what people wrote, with their follow-ups: a page of the newest, and the total."""
    with _scope_of(context) as scope:
        return reading.read_answers(scope, request, context.user).as_output()


@_query_tool(gettext_noop("Reading the interview…"))
def read_one_interview(context: Context, request: arguments.ReadInterview) -> Output:
    """Read one person's answers, by the interview's id from read_answers."""
    with _scope_of(context) as scope:
        return reading.read_interview(scope, request, context.user).as_output()


@_query_tool(gettext_noop("Counting the themes…"))
def read_themes(context: Context, request: arguments.ReadThemes) -> Output:
    """Get the themes that were found earlier in all the answers to an open question, commonest first,
    each with a count, a share and quotes."""
    with _scope_of(context) as scope:
        return themes.read_themes(scope, request, context.user).as_output()


QUOTING_TOOLS = [read_answers.name, read_one_interview.name, read_themes.name]
TOOLS = [
    list_questions,
    count_interviews,
    break_down,
    drop_off,
    read_answers,
    read_one_interview,
    read_themes,
]
