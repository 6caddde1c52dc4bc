"""Short ways to write the parts of a Typeform, and to import one."""

import json

from chat.interview.definitions.importers.formats import read_form
from chat.interview.definitions.validation import as_document

ALWAYS = {"op": "always", "vars": []}


def field(ref, type="short_text", title=None, validations=None, **properties):
    return {
        "ref": ref,
        "type": type,
        "title": f"{ref.capitalize()}?" if title is None else title,
        "properties": properties,
        "validations": validations or {},
    }


def required(ref, type="short_text", title=None, **properties):
    return field(ref, type, title, {"required": True}, **properties)


def choices(*labels):
    return [{"ref": label.lower(), "label": label} for label in labels]


def ending(ref, **properties):
    return {"ref": ref, "title": f"{ref.capitalize()}.", "properties": properties}


def operand(type, value):
    return {"type": type, "value": value}


def compare(ref, op, value, of="field", to="constant"):
    return {"op": op, "vars": [operand(of, ref), operand(to, value)]}


def picked(ref, choice, op="is"):
    return compare(ref, op, choice, to="choice")


def jump(ref, condition=ALWAYS, to="field"):
    return {"action": "jump", "details": {"to": operand(to, ref)}, "condition": condition}


def calculate(action, value, condition=ALWAYS, variable="score", of="constant"):
    details = {"target": operand("variable", variable), "value": operand(of, value)}
    return {"action": action, "details": details, "condition": condition}


def rules(ref, *actions):
    return (
        {"type": "field", "ref": ref, "actions": list(actions)}
        if ref
        else {"type": "hidden", "actions": list(actions)}
    )


def form(*fields, **more):
    return {"title": "A form", "fields": list(fields), **more}


class Imported:
    def __init__(self, document):
        self.spec, losses = read_form(json.dumps(document).encode())
        self.losses = [str(loss) for loss in losses]
        self.document = as_document(self.spec)
        self.items = {place.item.key: place.item for place in self.spec.outline.places}
        self.conditions = {key: item.when for key, item in self.items.items() if item.when}


def imported(*fields, **more):
    return Imported(form(*fields, **more))
