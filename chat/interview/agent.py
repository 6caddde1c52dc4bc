from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from chat.agents import Agent, Cap, Context, Ending, Step, StepResult, Tool, ToolCall
from chat.ai import Text
from chat.conversations import open_cards
from chat.interview.answers import storing
from chat.interview.answers.answer_sheet import open_row, sheet_of
from chat.interview.interviewer import availability, unrecorded_replies
from chat.interview.interviewer.availability import model_for
from chat.interview.interviewer.guided import model as guided
from chat.interview.interviewer.notices import has_unseen_at_the_end
from chat.interview.interviewer.prompt import instructions_for, recap, take_note
from chat.interview.interviewer.proposal_card import proposal_card
from chat.interview.interviewer.question_card import question_card
from chat.interview.interviewer.record_tool import has_replied, record_answers
from chat.interview.models import Interview, Version
from chat.interview.reports.building import Reports


class Interviewer(Agent):
    """The model leads the talk, and the server keeps the place. `commands.start_interview` starts it."""

    class Options(Agent.Options):
        version: int
        utm: dict[str, str]
        prefill: dict[str, str]
        hidden: dict[str, str] = {}

    name = "interview"
    is_offered = False
    title = _("Interview")
    tools = [question_card, record_answers, proposal_card]
    effort = "low"
    max_steps = 6
    stop_when = [has_replied]
    branching = False
    slots = {
        "brand": "interview/respondent/brand_slot.html",
        "header": "interview/respondent/header.html",
        "footer": "interview/respondent/footer.html",
        "panel": "interview/respondent/panel.html",
    }
    stylesheets = ["interview/interview.css", "interview/controls.css", "interview/report.css"]
    scripts = ["interview/controls.js"]
    home_template = "interview/respondent/offer.html"
    admin_template = "interview/workspace/beside_transcript.html"

    def may_start(self, user: Any) -> bool:
        return True

    def takes_files(self, context: Context) -> bool:
        return Interview.of(context.conversation).version.files

    def get_instructions(self, options: Options) -> str:
        return instructions_for(Version.objects.get(pk=options.version))

    def get_tools(self, options: Options) -> Sequence[Tool]:
        takes_files = Version.objects.get(pk=options.version).files
        return [tool for tool in self.tools if takes_files or tool is not proposal_card]

    def on_start(self, context: Context) -> Sequence[Text | ToolCall]:
        options = context.options
        version = Version.objects.get(pk=options.version)
        context.conversation.title = version.title
        interview = Interview.objects.create(
            conversation=context.conversation,
            version=version,
            journey_id=None if version.is_preview else version.journey_id,
            utm=options.utm,
            hidden=options.hidden,
            guided="" if model_for(version) else Interview.Guided.NO_MODEL,
        )
        storing.prefill(interview, options.prefill)
        opening = guided.opening(interview)
        interview.save()
        return opening

    def recap(self, context: Context) -> str:
        return recap(Interview.of(context.conversation))

    def caps(self, context: Context) -> list[Cap]:
        interview = Interview.of(context.conversation)
        journey = [Cap("journey", interview.journey.slug)] if interview.journey else []
        return [Cap("interview", str(interview.pk), interview.pk), *journey, *super().caps(context)]

    def before_step(self, context: Context, step: Step) -> None:
        interview = Interview.of(context.conversation)
        if interview.version.model:
            step.model = model_for(interview.version)
        step.settings.max_output_tokens = 8000  # Each call reserves this much, and a turn needs far less.
        unrecorded_replies.hear(interview, step.said)
        if availability.can_use_model(interview, step) and not _is_servers_turn(interview, step):
            if not step.failure:
                step.notes += take_note(interview)
        else:
            step.model = guided.GuidedModel.of(interview)
            step.settings.with_files, step.context_budget = False, None
        interview.save()

    def after_step(self, context: Context, result: StepResult) -> None:
        interview = Interview.of(context.conversation)
        by_model = result.reply.model != guided.ID
        if by_model:
            availability.note_reply(interview)
        unrecorded_replies.review_step(interview, result, by_model=by_model)
        interview.save()

    def goes_on(self, context: Context, ending: Ending) -> bool:
        """Keeps a run going until the person has a card to answer, or has seen all that the end brings."""
        interview = Interview.of(context.conversation)
        return (
            not sheet_of(interview).is_complete or bool(interview.refused) or has_unseen_at_the_end(interview)
        )

    def slot_context(self, context: Context) -> dict[str, Any]:
        interview = Interview.of(context.conversation)
        row = open_row(interview)
        # Skip is on the card, so it is offered here only for a question that has none.
        has_skip = row and not row.question.required and not context.conversation.active_run
        return {
            "interview": interview,
            "sheet": sheet_of(interview),
            "reports": Reports(interview),
            "skippable": row if has_skip and not open_cards(context.conversation) else None,
        }


def _is_servers_turn(interview: Interview, step: Step) -> bool:
    is_stuck = unrecorded_replies.too_many_turns_without_answer(interview)
    if (step.overruled and not step.said) or interview.refused or is_stuck:
        return True
    if interview.needs_model:
        return False
    askable = sheet_of(interview).askable
    if not askable:
        return True
    has_fixed_options = askable[0].question.labels and not askable[0].question.is_suggested
    return interview.version.pace == Version.Pace.QUICK and bool(has_fixed_options)
