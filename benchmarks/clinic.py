"""Publishes the benchmarks' journeys, and answers one of them 100 times. Run it in `journey shell`."""

import random

from chat import conversations
from chat.interview import journeys
from chat.interview.answers.answer_sheet import interview_of
from chat.interview.respondent import commands

AREAS = ["Back", "Knee", "Hip", "Neck", "Shoulder"]
QUESTIONS = [
    {"key": "name"},
    {"key": "email", "type": "email"},
    {"key": "born", "type": "date"},
    {"key": "weight", "type": "number"},
    {"key": "hurts", "type": "choice", "multi": True, "options": AREAS},
    {"key": "pain", "type": "scale", "min": 0, "max": 10},
    {"key": "story", "type": "long_text"},
    {"key": "before", "type": "yes_no"},
    {"key": "budget", "type": "money"},
    {"key": "payer", "type": "choice", "options": ["Myself", "An insurer", "My employer"]},
    {"key": "town"},
    {"key": "recommend", "type": "scale", "style": "nps"},
]


def answers(pick, number):
    return {
        "name": f"Zoë Number {number}",
        "email": f"person{number}@example.org",
        "born": f"{pick.randrange(1940, 2010)}-03-04",
        "weight": str(pick.randrange(50, 120)),
        "hurts": ", ".join(pick.sample(AREAS, pick.randrange(1, 3))),
        "pain": str(pick.randrange(11)),
        "story": "It began in the garden last spring, and it is worse in the morning and on stairs.",
        "before": pick.choice(["yes", "no"]),
        "budget": f"${pick.randrange(100, 900)}",
        "payer": pick.choice(["Myself", "An insurer", "My employer"]),
        "town": f"Town {pick.randrange(20)}",
        "recommend": str(pick.randrange(11)),
    }


def fill():
    worded = [{**one, "question": f"{one['key'].title()}?"} for one in QUESTIONS]
    risk = {"key": "risk", "type": "computed", "value": "{pain} * 2 + count({hurts})"}
    journeys.publish({"format": 2, "slug": "clinic", "title": "Clinic", "questions": [risk, *worded]})
    for size in (10, 500):
        many = [{**worded[index % 12], "key": f"q{index}"} for index in range(size)]
        for one in many[12::5]:
            one["when"] = "{q5} > 3"
        journeys.publish({"format": 2, "slug": f"long-{size}", "title": "Long", "questions": many})
    pick = random.Random(1)
    for number in range(100):
        chat, given = journeys.start("clinic"), list(answers(pick, number).items())
        for key, text in given if number % 5 else given[: pick.randrange(12)]:  # One in five stops.
            commands.correct_as_staff(chat.id, key=key, text=text)
        if number % 5:
            with conversations.locked(chat.id) as conversation:
                commands.complete(interview := interview_of(conversation), revision=interview.revision)
                interview.save()
