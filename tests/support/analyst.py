"""A script for the stand-in that finds themes and writes summaries by looking for keywords."""

import json
import re

THEMES = {"wait": "Long waits", "kind": "Kind staff", "park": "Hard to park", "price": "High prices"}
PARTS = {"phone": "On the phone", "desk": "At the desk"}


def sent_in(prompt):
    return json.loads(prompt.messages[0].parts[0].text)


def analyst(prompt):
    return json.dumps(reply_to(sent_in(prompt)))


def reply_to(sent):
    return _themes(sent) if "answers" in sent else _summary(sent)


def _sentence_with(word, texts):
    sentences = (one.strip() for text in texts for one in re.split(r"[.!]", text))
    return next((one for one in sentences if word.lower() in one.lower()), None)


def _themes(sent):
    known, listed = PARTS if "splitting" in sent else THEMES, [theme["name"] for theme in sent["themes"]]
    names = {word: next((one for one in listed if word in one.lower()), name) for word, name in known.items()}
    answers = [
        {
            "id": answer["id"],
            "themes": [
                {"theme": name, "quote": quote}
                for word, name in names.items()
                if (quote := _sentence_with(word, answer["said"]))
            ],
        }
        for answer in sent["answers"]
    ]
    new = [
        {"name": name, "description": f"People speak of this: {name.lower()}."}
        for name in names.values()
        if name not in listed
    ]
    return {"new_themes": new, "answers": answers}


def _summary(sent):
    """A tag fits if the last word of its description is in an answer."""
    answers = [pair["answer"] for pair in sent["interview"]]
    tags = [
        {"name": tag["name"], "quote": quote}
        for tag in sent["tags"]
        if (quote := _sentence_with(tag["description"].split()[-1], answers))
    ]
    return {"summary": f"They said: {answers[0]}", "quote": answers[0], "tags": tags}
