"""The chaos run's form, and what each respondent means to answer.

`plan` follows the form's logic by itself, so a question that Journey asks or omits in error is noticed.
"""

AREAS = ["Back", "Knee", "Neck"]
MOST_MEDICINES = 3
QUESTIONS = [
    {"key": "name", "question": "What is your name?"},
    {"key": "area", "type": "choice", "question": "Where does it hurt?", "options": AREAS},
    {"key": "stairs", "type": "yes_no", "question": "Is it worse on stairs?", "when": "{area} = 'Knee'"},
    {"key": "pain", "type": "scale", "question": "How bad is it?", "min": 0, "max": 10},
    {"key": "story", "question": "You said {pain}. How did it start?", "when": "{pain} >= 5"},
    {
        "key": "medicines",
        "type": "group",
        "repeat": {"max": MOST_MEDICINES},
        "question": "Do you take any medicines?",
        "another": "Another medicine?",
        "questions": [
            {"key": "brand", "question": "Which one?"},
            {"key": "daily", "type": "yes_no", "question": "Do you take {brand} every day?"},
            {"key": "dose", "type": "number", "question": "How many mg a day?", "when": "{daily}"},
        ],
    },
    {"key": "total", "type": "computed", "value": "sum({medicines.dose})"},
    {"key": "checked", "type": "yes_no", "question": "Has a doctor seen that list?", "when": "{total} > 500"},
    {"key": "payer", "type": "choice", "question": "Who pays?", "options": ["Myself", "An insurer"]},
]
# A journey whose model is not in the server's settings runs in guided mode.
ABSENT_MODEL = "absent"
MODES = {"model": {}, "quick": {"pace": "quick"}, "guided": {"model": ABSENT_MODEL}}


def journey(mode):
    return {"format": 2, "slug": mode, "title": "Before your visit", "questions": QUESTIONS, **MODES[mode]}


def mode_of(number):
    return ["model", "quick", "quick", *["guided"] * 7][number % 10]


def plan(luck, number):
    """Each question's path and the value for it, in the order that they should be asked."""
    answers = {"name": f"Person {number}", "area": luck.choice(AREAS)}
    if answers["area"] == "Knee":
        answers["stairs"] = luck.random() < 0.5
    answers["pain"] = luck.randint(0, 10)
    if answers["pain"] >= 5:
        answers["story"] = f"Lifting box {number}"
    count, total = luck.randint(0, MOST_MEDICINES), 0
    for index in range(count):
        entry, is_daily = f"medicines[{index}]", luck.random() < 0.6
        answers |= {
            entry: True,
            f"{entry}.brand": f"Remedy {number}{'abc'[index]}",
            f"{entry}.daily": is_daily,
        }
        if is_daily:
            answers[f"{entry}.dose"] = dose = luck.randint(1, 40) * 10 + index  # No two are the same.
            total += dose
    if count < MOST_MEDICINES:
        answers[f"medicines[{count}]"] = False
    if total > 500:
        answers["checked"] = luck.random() < 0.5
    answers["payer"] = luck.choice(["Myself", "An insurer"])
    return answers
