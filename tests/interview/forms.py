"""Journeys of format 2 that several tests share."""

import base64
from io import BytesIO

from PIL import Image

from tests.support.sheets import ask


def picture(colour):
    Image.new("RGB", (120, 90), colour).save(data := BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(data.getvalue()).decode()


CLINIC = [
    {"key": "warning", "type": "notice", "text": "In an emergency, call **112**."},
    ask("age", "number", min=0, max=120, whole=True),
    {"key": "minor", "type": "ending", "when": "{age} < 18", "text": "Please ask a parent to call us."},
    ask(
        "sleep",
        "choice",
        options=[
            {"value": "never", "label": "Never", "score": 0},
            {"value": "often", "label": "Often", "score": 2},
        ],
    ),
    ask("pain", "scale", min=0, max=10),
    {"key": "risk", "type": "computed", "value": "score({sleep}) + {pain}"},
    ask("story", question="You said {pain}. How did it start?", when="{risk} >= 7 and {sleep} != 'never'"),
    ask(
        "allergies",
        "choice",
        multi=True,
        options=["Nuts", {"value": "none", "label": "None of these", "exclusive": True}],
    ),
    ask("medicines", "group", repeat={"max": 3}, another="Another medicine?", questions=[ask("name")]),
    {
        "key": "thanks",
        "type": "ending",
        "text": "Thank you.",
        "redirect": "https://clinic.example/book?id={patient_id}",
    },
]

EVERY_TYPE = [
    {"key": "about", "type": "section", "text": "About you", "help": "It takes *two* minutes."},
    ask(
        "code", pattern=r"[A-Z]{2}\d{2}", message="A code looks like AB12.", help="It is on your **letter**."
    ),
    ask("story", "long_text", max_length=500),
    ask("weight", "number", min=1, max=300, unit="kg", default=70),
    ask("rent", "money", currency="EUR", period="month"),
    ask("site", "url", required=False),
    ask("email", "email"),
    ask("phone", "phone", country="GB"),
    ask("home", "address"),
    {"key": "visit", "type": "section", "text": "Your visit"},
    ask("day", "date", min="2027-01-01"),
    ask("at", "time"),
    ask("back", "datetime"),
    ask("town", "choice", options=[{"value": f"t{n}", "label": f"Town {n}"} for n in range(500)]),
    ask("stops", "choice", multi=True, max=3, other=False, options=[f"Stop {n}" for n in range(100)]),
    ask(
        "room",
        "choice",
        image={"src": picture("tan"), "alt": "The floor plan"},
        options=[
            {"label": colour.title(), "image": picture(colour)} for colour in ("teal", "salmon", "gold")
        ],
    ),
    ask("stars", "scale", style="stars"),
    ask("nps", "scale", style="nps"),
    ask("order", "ranking", options=["Price", "Speed", "Comfort"]),
    ask("grid", "matrix", rows=["Food", "Staff"], options=["Poor", "Fair", "Good"]),
    ask("letter", "file", accept=["pdf", "text"]),
    ask("terms", "consent", help="We keep your answers for a year."),
]
