"""Plays a Typeform as Typeform would, straight from its JSON. It shares no code with the importer.

Answers are by ref. A choice is its ref, several are a list of refs, and the person's own words are `OTHER`.
"""

import operator
import re
from fractions import Fraction

OTHER = {"other": "Something else"}
ONE_PAGE = ("inline_group", "contact_info", "address", "matrix")
OPPOSITES = {"is_not": "is", "not_equal": "equal", "not_on": "on", "not_contains": "contains"}
ON_WORDS = {"contains": operator.contains, "begins_with": str.startswith, "ends_with": str.endswith}
ON_NUMBERS = {
    "lower_than": operator.lt,
    "lower_equal_than": operator.le,
    "greater_than": operator.gt,
    "greater_equal_than": operator.ge,
}
ON_DATES = {
    "on": operator.eq,
    "earlier_than": operator.lt,
    "earlier_than_or_on": operator.le,
    "later_than": operator.gt,
    "later_than_or_on": operator.ge,
}
ARITHMETIC = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "set": lambda old, new: new,
}


def inner(field):
    return field.get("properties", {}).get("fields", [])


def flattened(fields):
    return [one for field in fields for one in [field, *flattened(inner(field))]]


def exact(value):
    return value if isinstance(value, str | bool | list | dict | None) else Fraction(str(value))


class Play:
    """Has the refs of the fields that were `shown`, the `ending`, the `variables` and each one's `titles`."""

    def __init__(self, form, answers, hidden):
        self.form, self.given, self.hidden = form, answers, hidden
        self.fields = {field["ref"]: field for field in flattened(form["fields"])}
        self.parents = {one["ref"]: field for field in self.fields.values() for one in inner(field)}
        self.variables = {name: exact(value) for name, value in form.get("variables", {}).items()}
        self.answers, self.shown, self.titles = {}, [], {}
        place = self.run_rules(None) or {"type": "field", "value": form["fields"][0]["ref"]}
        while place["type"] == "field":
            place = self.visit(self.fields[place["value"]])
        self.ending = place["value"]

    def visit(self, field):
        while self.parents.get(field["ref"], {}).get("type") in ONE_PAGE:
            field = self.parents[field["ref"]]
        if field["type"] == "group":
            return {"type": "field", "value": inner(field)[0]["ref"]}
        for one in inner(field) or [field]:
            assert one["ref"] not in self.shown, "The form has a loop."
            self.shown.append(one["ref"])
            self.titles[one["ref"]] = re.sub(r"\{\{var:(\w+)\}\}", self.recall, one["title"])
            self.answers[one["ref"]] = exact(self.given.get(one["ref"]))
        return self.run_rules(*[one["ref"] for one in [*inner(field), field]]) or self.after(field)

    def after(self, field):
        group = self.parents.get(field["ref"])
        siblings = inner(group) if group else self.form["fields"]
        if later := siblings[siblings.index(field) + 1 :]:
            return {"type": "field", "value": later[0]["ref"]}
        if group:
            return self.run_rules(group["ref"]) or self.after(group)
        screens = self.form.get("thankyou_screens") or [{"ref": "default_tys"}]
        return {"type": "thankyou", "value": screens[0]["ref"]}

    def run_rules(self, *refs):
        logic = self.form.get("logic", [])
        rules = [rule for ref in refs for one in logic if one.get("ref") == ref for rule in one["actions"]]
        for rule in rules:
            if rule["action"] != "jump" and self.holds(rule["condition"]):
                name, value = rule["details"]["target"]["value"], self.value(rule["details"]["value"])
                if value is not None and (rule["action"], value) != ("divide", 0):
                    self.variables[name] = ARITHMETIC[rule["action"]](self.variables[name], value)
        jumps = (rule for rule in rules if rule["action"] == "jump" and self.holds(rule["condition"]))
        return next((jump["details"]["to"] for jump in jumps), None)

    def recall(self, found):
        value = self.variables[found[1]]
        return value if isinstance(value, str) else f"{float(value):.3f}"

    def value(self, operand):
        known = {"field": self.answers, "hidden": self.hidden, "variable": self.variables}
        return (
            known[operand["type"]].get(operand["value"])
            if operand["type"] in known
            else exact(operand["value"])
        )

    def holds(self, condition):
        name, operands = condition["op"], condition["vars"]
        if name in ("always", "and", "or"):
            return (any if name == "or" else all)(map(self.holds, operands))
        if name in OPPOSITES:
            return not self.holds({"op": OPPOSITES[name], "vars": operands})
        left, right = map(self.value, operands)
        if right == "":
            return not left
        if left is None or right is None:
            return False
        if operands[1]["type"] == "choice":
            return right in (left if isinstance(left, list) else [left])
        if operands[0]["type"] == "field" and self.fields[operands[0]["value"]]["type"] == "dropdown":
            choices = self.fields[operands[0]["value"]]["properties"]["choices"]
            left = next(choice["label"] for choice in choices if choice["ref"] == left)
        if name in ON_NUMBERS:
            return not str(left).isalpha() and ON_NUMBERS[name](Fraction(left), right)
        if name in ON_DATES:
            return ON_DATES[name](left, right)
        if isinstance(left, str):
            left, right = left.lower(), right.lower()
        return ON_WORDS.get(name, operator.eq)(left, right)
