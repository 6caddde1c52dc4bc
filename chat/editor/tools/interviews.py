"""Tools that find and read finished interviews.

A respondent's words reach the model only inside a quotation: never in a card, or in the working memory.
"""

from typing import Any
from uuid import UUID

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext
from pydantic import Field

from chat.agents import Context, Entity, Output, ToolError, tool
from chat.editor.access import may
from chat.editor.tools.previews import TEMPLATE
from chat.editor.tools.records import Input, quoted, unquoted
from chat.interview.results import Result, find_results, may_read_results, read_result


class FindInterviews(Input):
    query: str = Field("", max_length=200, description="Words from its answers, such as a company's name.")


class ReadInterview(Input):
    id: UUID


def _is_allowed(context: Context, request: Input) -> bool:
    return may(context.user) and may_read_results(context.user)


def _card(result: Result) -> dict[str, Any]:
    text = _("Completed on %(date)s") % {"date": date_format(result.completed_on)}
    return {"kind": _("Interview"), "title": result.journey, "url": result.admin_url, "text": text}


def _facts(result: Result, answers: list[tuple[str, str]]) -> dict[str, Any]:
    return {
        "id": str(result.id),
        "journey": result.journey,
        "completed_on": result.completed_on.isoformat(),
        "answers": [{"question": question, "answer": answer} for question, answer in answers],
    }


def interviews_in(told: str) -> set[UUID]:
    """Returns the ids of the interviews in what one of these tools told the model.

    Erasure relies on it for the chats of every release, so keep it able to read what they stored.
    """
    facts = unquoted(told)
    return {UUID(each["id"]) for each in (facts if isinstance(facts, list) else [facts])}


@tool(
    effects="database",
    allowed=_is_allowed,
    progress=gettext_noop("Looking for interviews…"),
    template=TEMPLATE,
)
def find_interviews(context: Context, request: FindInterviews) -> Output:
    """Find up to ten finished interviews, newest first, each with the start of its first three answers."""
    results = find_results(request.query, user=context.user)
    facts = [_facts(each, [(asked, said[:100]) for asked, said in each.answers[:3]]) for each in results]
    line = ngettext("Found %(count)d interview", "Found %(count)d interviews", len(results))
    return Output(
        {"line": line % {"count": len(results)}, "cards": list(map(_card, results)), "is_list": True},
        for_model=quoted("Respondents wrote the answers in this list.", facts),
    )


@tool(
    effects="database",
    allowed=_is_allowed,
    progress=gettext_noop("Reading the interview…"),
    template=TEMPLATE,
)
def read_interview(context: Context, request: ReadInterview) -> Output:
    """Read all the answers of a finished interview."""
    if not (result := read_result(request.id, user=context.user)):
        raise ToolError(f"There is no finished interview with the id {request.id}.")
    return Output(
        {"line": _("Read"), "cards": [_card(result)], "is_list": True},
        for_model=quoted("A respondent wrote the answers in this interview.", _facts(result, result.answers)),
        entities=[Entity("interview", str(result.id), f"{result.journey}, {result.completed_on}")],
    )
