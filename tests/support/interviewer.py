"""A script that plays the interviewer as the instructions ask, knowing only what the model is sent."""

import json
import re

from chat.engine.core.parts import Note
from chat.testing import Thinking, ToolUse, Turn

SUGGESTIONS = [{"label": "Logistics"}, {"label": "Manufacturing", "description": "Makers of things"}]


def card(field="", question="Which one?", options=("Red", "Blue"), *, id="", hold=None, **extra):
    options = [{"label": option} if isinstance(option, str) else option for option in options]
    arguments = {"question": question, "options": options, "fieldName": field, **extra}
    return ToolUse("askUser", arguments, id=id, hold=hold)


def record(*answers, hold=None, **arguments):
    """Each answer is a dict, or (key, said), or (key, said, value)."""
    answers = [a if isinstance(a, dict) else {"key": a[0], "said": a[1], "value": a[-1]} for a in answers]
    return ToolUse("recordAnswers", {"answers": answers, **arguments}, hold=hold)


def propose(*answers, **arguments):
    """Each answer is (key, passage, value)."""
    answers = [{"key": key, "passage": passage, "value": value} for key, passage, value in answers]
    return ToolUse("proposeAnswers", {"answers": answers, **arguments})


def report_sections(schema, shares=(70, 30)):
    sections = {name: {"text": f"Words for **{name}**."} for name in schema["properties"]}
    for name, section in schema["properties"].items():
        if "shares" in section["properties"]:
            sections[name]["shares"] = [
                {"label": f"Channel {p}", "percent": p, "why": "It fits."} for p in shares
            ]
    return sections


def interviewer(prompt):
    if prompt.settings.output_schema:
        return json.dumps(report_sections(prompt.settings.output_schema))
    lines = prompt.instructions.partition("## Questions\n")[2].splitlines()
    questions = {question["key"]: question for question in map(json.loads, lines)}
    notes = [part.text for message in prompt.messages for part in message.parts if isinstance(part, Note)]
    place = next(note for note in reversed(notes) if "eft to ask" in note)
    left = re.search(r"in order: (.*)\.", place)
    left = left[1].split(", ") if left else []
    opened = re.search(r"Open question: (\S+)\.", place)
    answers = [(opened[1], prompt.said[0])] if opened and prompt.said else []
    left = [key for key in left if not answers or key != answers[0][0]]

    thinking = Thinking("Which question is next?")
    if not left:
        say = "Thanks." if "More may follow" in place else "All done. Have a look at your answers."
        return Turn(thinking, record(*answers, say=say))
    question = questions[re.sub(r"\[\d+\]", "[n]", left[0])]
    if "these read: " in place:
        question = json.loads(place.partition("these read: ")[2]).get(left[0], question)
    options = SUGGESTIONS if "suggest options, such as" in question else []
    if not (options or "fixed options" in question or "options to search" in question):
        return Turn(thinking, record(*answers, next=left[0], say=f"Thanks. {question['question']}"))
    recording = [record(*answers)] if answers else []
    is_another = re.search(r"\[[1-9]\d*\]$", left[0])
    words = question.get("after the first", "Any more?") if is_another else question["question"]
    return Turn(thinking, *recording, card(left[0], words, options, lead="Got it."))
