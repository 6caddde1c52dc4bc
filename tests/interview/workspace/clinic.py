"""A journey with a question of each kind of value, and interviews on it."""

from datetime import timedelta

from django.utils import timezone

from chat import conversations
from chat.interview import journeys
from chat.interview.answers.answer_sheet import interview_of
from chat.interview.models import Interview
from chat.interview.respondent import commands
from tests.support.sheets import ask

QUESTIONS = [
    ask("name"),
    ask("age", "number", required=False),
    ask("born", "date", required=False),
    ask("hurts", "choice", multi=True, options=["Back", "Lower Back", "Knee"]),
    ask("nps", "scale", style="nps"),
    {"key": "risk", "type": "computed", "value": "{nps} * 2"},
    ask("pills", "group", repeat={}, questions=[ask("dose", "number")]),
    {"key": "unhappy", "type": "ending", "when": "{nps} < 7", "text": "We are **sorry**."},
]
PEOPLE = {
    "José": {"age": "41", "born": "1985-03-04", "hurts": "Back, Knee", "nps": "10", "doses": ["5", "20"]},
    "Ærø <b>": {"age": "9", "born": "2017-01-01", "hurts": "Lower Back", "nps": "3", "doses": []},
    "=Zoë": {"age": "skip", "born": "skip", "hurts": "Knee", "nps": "9", "doses": ["1"]},
}


def publish(questions=QUESTIONS):
    journeys.publish(
        {"format": 2, "slug": "test", "title": "Clinic", "hidden": ["ward"], "questions": questions}
    )


def interview(name, doses=None, days_ago=0, **typed):
    """With `doses`, it is completed."""
    chat = journeys.start("test", prefill={"ward": f"Ward {name[-1]}"})
    for number, dose in enumerate(doses or ()):
        typed |= {f"pills[{number}]": "yes", f"pills[{number}].dose": dose}
    for key, text in {
        "name": name,
        **typed,
        **({} if doses is None else {f"pills[{len(doses)}]": "no"}),
    }.items():
        commands.correct_as_staff(chat.id, key=key, text=text)
    if doses is not None:
        with conversations.locked(chat.id) as conversation:
            commands.complete(found := interview_of(conversation), revision=found.revision)
            found.save()
    Interview.objects.filter(pk=chat.id).update(
        started_at=timezone.now() - timedelta(days=days_ago, minutes=1)
    )
    return chat.id


def fill():
    """Returns four interviews' ids, oldest first. The last is unfinished."""
    publish()
    done = [
        interview(name, days_ago=3 - index, **given) for index, (name, given) in enumerate(PEOPLE.items())
    ]
    return [*done, interview("Di")]
