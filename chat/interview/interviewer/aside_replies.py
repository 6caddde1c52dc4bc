"""Guided mode's short replies to asides. Each states only what is true of this interview."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from chat.interview.answers.rows import Row
from chat.interview.expressions.piping import Escaping
from chat.interview.interviewer.state import State


def reply_to(aside: str, state: State, row: Row | None) -> str:
    """Returns the reply to a key of the vocabulary's `asides`, or to "question", which is any other."""
    spec = state.sheet.spec
    names = {"title": as_text(spec.title), "who": as_text(spec.name) or _("the people who run this site")}
    match aside:
        case "greeting":
            return _("Hello!")
        case "wait":
            return _("Take your time. Your answers so far are saved.")
        case "acknowledgement" | "keep":
            return _("Here is the question.") if row or state.sheet.remaining else what_is_left_to_do(state)
        case "person":
            return _("I’m a program, and can’t put you through. Please contact %(who)s directly.") % names
        case "erase":
            return _("To delete all that you have given, open your answers and choose “Erase everything”.")
        case "language":
            return _("To change the language, press the globe at the top of the page.")
        case "how_back":
            return _("Say “go back”, or open your answers and press Edit beside any of them.")
        case "identity":
            return (
                _("This is “%(title)s”, a form from %(who)s. I’m a program that asks its questions.") % names
            )
        case "readers":
            has_model = state.model.guided != "no-model" and not (row and row.is_private)
            provider = _("When the AI is in use, they also pass through its provider.") if has_model else ""
            return " ".join([_("Your answers go to %(who)s, as you give them.") % names, provider]).strip()
        case "length":
            return _how_much_is_left(state)
        case "why":
            return (row and row.question.why) or _(
                "It is one of the questions from %(who)s, who gave me no reason for it."
            ) % names
        case "back":
            return _("There is no earlier answer to go back to.")
        case "skip" if row:
            return _how_to_skip(row)
        case "stop" if not state.sheet.remaining:
            return what_is_left_to_do(state)
        case "stop":
            return _(
                "You can stop at any time. Your answers so far are saved, and you can go on from this page."
            )
        case "help" if row:
            return _("Answer on the card or type it. You can also say “skip”, “go back” or “why”.")
    return _("I can’t answer that, since I can only ask this form’s questions.")


def what_is_left_to_do(state: State) -> str:
    """Returns what to say once every question is answered."""
    if state.has_confirmed:
        return _("Your answers are in, and there is nothing more to do.")
    return _("When your answers are right, press Confirm to send them.")


def _how_much_is_left(state: State) -> str:
    sheet = state.sheet
    done, total = sheet.progress
    if not sheet.remaining:
        return _("There are no questions left.")
    if any(row.entry for row in sheet.remaining) or any(place.inner for place in sheet.spec.outline.places):
        wording = ngettext(
            "About %(count)d question is left.", "About %(count)d questions are left.", total - done
        )
    elif sheet.walk.pending_questions:
        wording = _("Up to %(count)d questions are left, counting this one.")
    else:
        wording = ngettext(
            "This is the last question.", "%(count)d questions are left, counting this one.", total - done
        )
    return wording % {"count": total - done}


def _how_to_skip(row: Row) -> str:
    if not row.question.required:
        return _("This one is optional: say “skip” to pass it.")
    if row.question.needs_the_person and not row.question.takes_a_file:
        return _("This one is needed to go on.")
    return _("This one is required, but if you can’t say, tell me “don’t know”.")


def as_text(words: str) -> str:
    return Escaping.MARKDOWN.escape(words)
