from typing import Any

from django import template
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from chat.agents import render_markdown
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.rows import Row
from chat.interview.languages import name_of_language
from chat.interview.models import Interview, Journey
from chat.interview.question_types.base.item import Item
from chat.interview.question_types.base.question import FormData, Question
from chat.interview.question_types.base.registry import load_item
from chat.interview.respondent.link_preview import link_preview
from chat.interview.respondent.mail.commands import offered_mail

register = template.Library()
register.filter("markdown", render_markdown)
register.filter("language_in_itself", name_of_language)
register.filter("offered_mail", offered_mail)
register.simple_tag(link_preview)


@register.simple_tag
def published_journeys() -> list[Journey]:
    listed = Journey.objects.filter(listed=True, personal_links_only=False).select_related("published")
    return [journey for journey in listed.order_by("created_at") if journey.is_open]


@register.simple_tag(takes_context=True)
def card_question(context: template.Context, call: Any) -> Item:
    """Returns the question that a card asks. A refused form may have picks that only the whole list holds."""
    question = load_item({**call.input["control"], "default": None})
    row = context["sheet"].row(call.input["fieldName"]) if _refused_form(context, call) else None
    return row.question if row and getattr(question, "is_long", False) else question


@register.simple_tag(takes_context=True)
def card_data(context: template.Context, call: Any) -> FormData:
    """Returns what a card's control starts with: the default, or what was posted if that was refused."""
    return _refused_form(context, call) or FormData(call.input["control"].get("default") or {})


@register.simple_tag(takes_context=True)
def receipts(context: template.Context, call: Any, depth: int) -> list[dict[str, Any]]:
    """Returns a call's receipts. One whose answer has since been changed or undone `is_replaced`."""
    answers = sheet_of(Interview.of(context["conversation"])).answers
    current = {path for path, answer in answers.items() if answer.receipt == depth}
    return [
        {**one, "is_replaced": one.get("undo") and one["key"] not in current}
        for one in call.output["recorded"]
    ]


@register.simple_tag(takes_context=True)
def control(
    context: template.Context, question: Question, data: FormData, template_name: str = ""
) -> SafeString:
    assert context.template
    with context.push(question=question, **question.control_context(data)):
        return context.template.engine.get_template(template_name or question.control_template).render(
            context
        )


@register.simple_tag(takes_context=True)
def answer_row(context: template.Context, row: Row) -> SafeString:
    """Draws a question with its answer, once for as long as the row lasts, as most do from tap to tap."""
    assert context.template
    interview = context.get("interview")
    is_open = not row.answer and interview is not None and row.path == interview.state.get("open")
    how = (is_open, context.get("owns"), context.get("is_unabridged"), get_language())
    if how not in row.drawn:
        with context.push(is_open=is_open):
            row.drawn[how] = context.template.engine.get_template("interview/respondent/answer.html").render(
                context
            )
    return row.drawn[how]


def _refused_form(context: template.Context, call: Any) -> FormData | None:
    refused: FormData | None = (context.get("refused_forms") or {}).get(call.id)
    return refused
