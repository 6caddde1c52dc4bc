from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.agents import Agent, Cap, Context, Ending, Said, Step, StepResult, Tool, ToolCall
from chat.ai import Text, get_model
from chat.conversations import open_cards
from chat.interview.answers import storing
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.entered import file_value
from chat.interview.definitions.publishing import spec_of
from chat.interview.interviewer import availability, guided, own_questions, private_messages, record_tool
from chat.interview.interviewer.actions import LetModelSpeak
from chat.interview.interviewer.alert_tool import alert_tool
from chat.interview.interviewer.availability import model_for
from chat.interview.interviewer.events import Replied, Sent, TurnBegan
from chat.interview.interviewer.language_tool import language_tool
from chat.interview.interviewer.notices import due_notices
from chat.interview.interviewer.policy import next_action
from chat.interview.interviewer.prompt import instructions_for, recap, take_note
from chat.interview.interviewer.proposal_card import proposal_card
from chat.interview.interviewer.question_card import question_card
from chat.interview.interviewer.record_tool import has_replied, record_answers
from chat.interview.interviewer.state import State, save_state, state_of
from chat.interview.interviewer.transitions import carry_out, withdraw_stale_cards
from chat.interview.languages import active_language
from chat.interview.models import Interview, Version
from chat.interview.reports.building import Reports


class Interviewer(Agent):
    """The agent of an interview, which `respondent.commands.start_interview` starts.

    The model leads the talk, and the server tracks progress through the questions.
    """

    class Options(Agent.Options):
        version: int
        utm: dict[str, str]
        prefill: dict[str, str]  # As typed.
        values: dict[str, Any] = {}  # Prefilled too, as they are stored.
        hidden: dict[str, str] = {}
        waits: bool = False  # For a sign of a person. See `answers.beginning`.

    name = "interview"
    is_offered = False
    title = _("Interview")
    tools = [question_card, record_answers, proposal_card, language_tool, alert_tool]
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
    scripts = ["interview/language.js", "interview/controls.js", "interview/presence.js"]
    home_template = "interview/respondent/offer.html"
    admin_template = "interview/workspace/beside_transcript.html"
    companions = ["chat.interview.workspace.asking.agent.Analyst"]

    def may_start(self, user: Any) -> bool:
        return True

    def takes_files(self, context: Context) -> bool:
        return Interview.of(context.conversation).version.files

    def is_private(self, context: Context, said: Said) -> bool:
        interview = Interview.of(context.conversation)
        has_any = bool(spec_of(interview.version).outline.private)
        return has_any and private_messages.is_private(state_of(interview), said.text, crossed=said.crossed)

    def needs_model(self, context: Context, said: Sequence[Said]) -> bool:
        interview = Interview.of(context.conversation)
        state = state_of(interview)
        model = availability.model_in(interview, usual=get_model(self.model))
        if not (model and availability.may_be_tried(state.model)):
            return False
        return bool(said) or isinstance(next_action(state, TurnBegan([], has_model=True)).next, LetModelSpeak)

    def get_instructions(self, options: Options) -> str:
        return instructions_for(Version.objects.get(pk=options.version), active_language())

    def get_tools(self, options: Options) -> Sequence[Tool]:
        version = Version.objects.get(pk=options.version)
        is_of_use = {
            proposal_card.name: version.files,
            language_tool.name: bool(version.languages),
            alert_tool.name: any(alert.watch for alert in spec_of(version).outline.alerts.values()),
        }
        return [tool for tool in self.known_tools if is_of_use.get(tool.name, True)]

    def on_start(self, context: Context) -> Sequence[Text | ToolCall]:
        options = context.options
        version = Version.objects.get(pk=options.version)
        context.conversation.title = spec_of(version, context.conversation.language).title
        Interview.objects.create(
            conversation=context.conversation,
            version=version,
            journey_id=None if version.is_preview or options.waits else version.journey_id,
            language=context.conversation.language,
            utm=options.utm,
            hidden=options.hidden,
            started_on=timezone.localdate(),
            state={} if model_for(version) else {"model": {"guided": "no-model"}},
        )
        interview = Interview.of(context.conversation)
        storing.prefill(interview, options.prefill, options.values)
        opening = guided.opening(interview, state_of(interview))
        interview.save_with_conversation()
        return opening

    def recap(self, context: Context) -> str:
        return recap(Interview.of(context.conversation))

    def get_answers(self, context: Context) -> Sequence[tuple[str, str]]:
        return [(row.label, row.shown) for row in sheet_of(Interview.of(context.conversation)).settled]

    def caps(self, context: Context) -> list[Cap]:
        interview = Interview.of(context.conversation)
        journey = [] if interview.version.is_preview else [Cap("journey", interview.version.journey.slug)]
        own = Cap("interview", str(interview.pk), interview.pk)
        return [own, *journey, *(cap for cap in super().caps(context) if cap != own)]

    def before_step(self, context: Context, step: Step) -> None:
        interview = Interview.of(context.conversation)
        step.model = availability.model_in(interview, usual=step.model)
        step.settings.max_output_tokens = 8000  # Each call reserves this much, and a turn needs far less.
        state = state_of(interview)
        has_model, use = availability.check_model(state.model, step)
        save_state(interview, state.replace(model=use))
        sent = [
            Sent(said.text, said.crossed, [file_value(file) for file in said.files], said.private)
            for said in step.said
        ]
        action = carry_out(interview, TurnBegan(sent, has_model, model_has_finished=bool(step.overruled)))
        if isinstance(action.next, LetModelSpeak):
            step.notes += [] if step.failure else take_note(interview)
            if step.model and own_questions.replies_are_held(action.state):
                step.model = own_questions.DropsProseQuestions(step.model)
        else:
            step.reply = guided.reply_for(replace(action, state=state_of(interview)))
        interview.save_with_conversation()

    def after_step(self, context: Context, result: StepResult) -> None:
        interview = Interview.of(context.conversation)
        state, by_model = state_of(interview), result.reply.model != guided.ID
        if by_model:
            save_state(interview, state.replace(model=availability.after_reply(state.model)))
        withdraw_stale_cards(interview, carry_out(interview, _replied(state, result, by_model=by_model)))
        interview.save_with_conversation()

    def goes_on(self, context: Context, ending: Ending) -> bool:
        """Keeps a run going until the person has a card to answer, or has seen all that the end brings."""
        state = state_of(Interview.of(context.conversation))
        is_owed = state.server_speaks_next or state.offers or state.receipts or due_notices(state)
        return bool(is_owed or state.open_row or not state.sheet.is_complete)

    def slot_context(self, context: Context) -> dict[str, Any]:
        interview = Interview.of(context.conversation)
        row = state_of(interview).open_row
        # Skip is on the card, so it is offered here only for a question that has none.
        has_skip = row and not row.question.required and not context.conversation.active_run
        return {
            "interview": interview,
            "sheet": sheet_of(interview),
            "reports": Reports(interview),
            "skippable": row if has_skip and not open_cards(context.conversation) else None,
        }


def _replied(state: State, result: StepResult, *, by_model: bool) -> Replied:
    """Returns what a step did, in the policy's terms."""
    records = [call.input for call in result.calls if call.name == record_tool.NAME and call.input]
    shown = [call for call in result.calls if call.interactive and not call.cause]
    cards = [call.input["fieldName"] for call in shown if call.input and call.name == question_card.name]
    has_said, is_proposing = has_replied([result]), any(call.name == proposal_card.name for call in shown)
    return Replied(
        by_model=by_model,
        is_over=bool(shown) or not result.calls or has_said,
        asked={*cards, *(record["next"] for record in records)},
        asked_in_prose=(records[-1]["next"] or "") if has_said else "",
        has_records=any(record["answers"] for record in records),
        is_clarifying=any(not state.sheet.row(path) for path in cards),
        is_dealt_with=is_proposing or result.reply.stop_reason == "refusal",
    )
