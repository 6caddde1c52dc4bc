"""Makes Typeforms with no loops, and answers to any Typeform, from a source of random numbers."""

from tests.interview.definitions.typeform.interpreter import (
    ON_DATES,
    ON_NUMBERS,
    ON_WORDS,
    ONE_PAGE,
    OTHER,
    flattened,
    inner,
)
from tests.interview.definitions.typeform.parts import (
    ALWAYS,
    calculate,
    compare,
    ending,
    field,
    form,
    jump,
    picked,
    rules,
)

WORDS = ["apple", "Apple pie", "pie", "it's"]
DAYS = ["2027-03-03", "2027-03-04", "2027-03-05"]
NUMBERS = ("number", "rating", "opinion_scale", "nps")
TYPES = [
    *("short_text", "long_text", "date", "yes_no", "yes_no", "legal", "statement", "payment"),
    *("multiple_choice", "multiple_choice", "dropdown", *NUMBERS),
]
VARIABLES = {"score": 0, "price": 10, "tier": "pie"}


class Generator:
    def __init__(self, random):
        self.random, self.count = random, 0
        self.fields = [self.field(depth=0) for _ in range(random.randint(1, 7))]
        self.fields.append(field("last"))
        self.endings = [ending(f"end{n}") for n in range(random.randint(0, 3))] + [ending("default_tys")]
        self.questions = [
            one
            for one in flattened(self.fields)
            if not inner(one) and one["type"] not in ("statement", "payment")
        ]

    def form(self):
        """Jumps run forwards in an order of the stops that need not be the form's own."""
        listed = stops(self.fields)
        order = list(listed)
        for _ in range(self.random.choice([0, 0, 1, 3])):
            order.insert(self.random.randrange(len(order)), order.pop(self.random.randrange(len(order))))
        logic = [rules(None, *self.rules(None, [one for one in order if one["type"] != "group"]))]
        for stop, following in zip(listed, [*listed[1:], None], strict=True):
            later = order[order.index(stop) + 1 :]
            targets = [one for one in later if one["type"] != "group"]
            actions = self.rules(stop, targets)
            if following and following not in later:
                actions.append(self.jump(ALWAYS, targets))
            logic.append(rules(stop["ref"], *actions))
        self.random.shuffle(logic)
        return form(
            *self.fields,
            logic=logic,
            thankyou_screens=self.endings,
            hidden=["source", "level"],
            variables=VARIABLES,
        )

    def field(self, depth, types=TYPES):
        random = self.random
        self.count += 1
        ref = random.choice([f"field{self.count}", f"{self.count:08}-aaaa-bbbb-cccc-0123456789ab"])
        title = random.choice(["Plain", "Plain", "So far {{var:score}}", "You are {{var:tier}}"])
        containers = ["group"] * 4 + ["inline_group", "matrix"] if depth < 2 and types is TYPES else []
        kind = random.choice([*types, *containers])
        count = random.randint(1, 3)
        if kind == "matrix":
            return field(ref, kind, "Grid", fields=self.rows(ref, count))
        if kind in containers:
            types = TYPES if kind == "group" else ["short_text", "yes_no", "number"]
            return field(ref, kind, "Group", fields=[self.field(depth + 1, types) for _ in range(count)])
        made = field(ref, kind, title, {"required": random.random() < 0.6})
        if kind in ("multiple_choice", "dropdown"):
            made["properties"]["choices"] = [
                {"ref": f"{ref}-{n}", "label": WORDS[n]} for n in range(count + 1)
            ]
        if kind == "multiple_choice":
            made["properties"]["allow_multiple_selection"] = random.random() < 0.5
            made["properties"]["allow_other_choice"] = random.random() < 0.3
        return made

    def rows(self, ref, count):
        validations = {"required": self.random.random() < 0.5}
        return [
            field(
                f"{ref}-r{row}",
                "multiple_choice",
                f"Row {row}",
                validations,
                choices=[{"ref": f"{ref}-{row}-{n}", "label": WORDS[n]} for n in range(2)],
            )
            for row in range(count)
        ]

    def rules(self, stop, targets):
        random = self.random
        own = [one for one in flattened([stop]) if one in self.questions] if stop else []
        actions = [self.calculation(self.condition(own)) for _ in range(random.choice([0, 0, 1, 2]))]
        actions += [self.jump(self.condition(own), targets) for _ in range(random.choice([0, 0, 1, 1, 2, 3]))]
        random.shuffle(actions)
        return actions

    def jump(self, condition, targets):
        if not targets or self.random.random() < 0.1:
            return jump(self.random.choice(self.endings)["ref"], condition, to="thankyou")
        target = self.random.choice(targets[: self.random.choice([2, 4, 100])])
        same_place = [
            one for one in flattened(self.fields) if one["type"] == "group" and inner(one)[0] is target
        ]
        return jump(self.random.choice([target, *same_place])["ref"], condition)

    def calculation(self, condition):
        random = self.random
        if random.random() < 0.2:
            return calculate("set", random.choice(WORDS), condition, "tier")
        action = random.choice(["add", "add", "subtract", "multiply", "divide", "set"])
        values = [("constant", random.choice([1, 2, 2.5, -4]))] * 3 + [
            ("variable", "price"),
            ("variable", "score"),
        ]
        values += [("field", one["ref"]) for one in self.questions if one["type"] in NUMBERS][:2]
        of, value = random.choice(values[:3] if action == "multiply" else values)
        return calculate(action, value, condition, random.choice(["score", "score", "price"]), of)

    def condition(self, own, depth=0):
        random = self.random
        match random.choice(
            ["own"] * 6 + ["any", "any", "joined", "joined", "always", "hidden", "variable", "variable"]
        ):
            case "own" if own:
                return self.about(random.choice(own))
            case "joined" if depth < 2:
                operands = [self.condition(own, depth + 1) for _ in range(random.randint(1, 3))]
                return {"op": random.choice(["and", "or"]), "vars": operands}
            case "always" if random.random() < 0.5:
                return ALWAYS
            case "hidden":
                return random.choice(
                    [
                        self.on_words("source", "hidden"),
                        compare("level", random.choice([*ON_NUMBERS]), 2, "hidden"),
                    ]
                )
            case "variable":
                against_price = compare("score", "lower_than", "price", "variable", "variable")
                return random.choice(
                    [self.on_numbers("score", "variable"), self.on_words("tier", "variable"), against_price]
                )
        return self.about(random.choice(self.questions))

    def about(self, question):
        random, ref, kind = self.random, question["ref"], question["type"]
        if kind in NUMBERS:
            return self.on_numbers(ref, "field")
        if kind == "date":
            return compare(ref, random.choice([*ON_DATES, "not_on"]), random.choice(DAYS))
        if kind in ("yes_no", "legal"):
            return compare(ref, random.choice(["is", "is_not"]), random.random() < 0.5)
        if not (listed := question["properties"].get("choices")):
            return self.on_words(ref, "field")
        choice = random.choice(listed)
        if kind == "dropdown" and random.random() < 0.5:
            return compare(ref, random.choice([*ON_WORDS, "equal", "not_equal"]), choice["label"])
        return picked(ref, choice["ref"], random.choice(["is", "is", "is_not"]))

    def on_numbers(self, name, of):
        return compare(
            name,
            self.random.choice([*ON_NUMBERS, "equal", "not_equal"]),
            self.random.choice([0, 1, 2, 2.5, 3, 5]),
            of,
        )

    def on_words(self, name, of):
        if self.random.random() < 0.1:
            return compare(name, self.random.choice(["equal", "not_equal"]), "", of)
        return compare(
            name,
            self.random.choice([*ON_WORDS, "not_contains", "equal", "not_equal"]),
            self.random.choice(WORDS),
            of,
        )


def stops(fields):
    """Returns where rules are tried, in order: at each field or page, and at the end of each group."""
    return [stop for one in fields for stop in [*([] if one["type"] in ONE_PAGE else stops(inner(one))), one]]


def answers_to(typeform, random):
    answers = {}
    for question in flattened(typeform["fields"]):
        is_required = question.get("validations", {}).get("required")
        if not inner(question) and (is_required or random.random() < 0.7):
            answers[question["ref"]] = _answer(question, random, is_required)
    hidden = {
        name: random.choice([*WORDS[:1], "1", "2", "3"])
        for name in typeform.get("hidden", [])
        if random.random() < 0.7
    }
    return answers, hidden


def _answer(question, random, is_required):
    properties, limits = question.get("properties", {}), question.get("validations", {})
    if "choices" in properties:
        picks = [choice["ref"] for choice in properties["choices"]] + [OTHER] * properties.get(
            "allow_other_choice", False
        )
        if not properties.get("allow_multiple_selection"):
            return random.choice(picks)
        least = limits.get("min_selection") or 1
        return random.sample(picks, random.randint(least, min(limits.get("max_selection", 3), len(picks))))
    least = limits.get("min_value", 0)
    possible = {
        "number": [
            number
            for number in (0, 1, 2, 3, 5, 12, 17, 18, 20, 45, 70)
            if least <= number <= limits.get("max_value", 99)
        ]
        or [least],
        "rating": range(1, properties.get("steps", 5) + 1),
        **dict.fromkeys(["opinion_scale", "nps"], range(properties.get("start_at_one", False), 5)),
        "yes_no": [True, False],
        "legal": [True] if is_required else [True, False],
        "date": DAYS,
        "email": ["ada@example.com"],
    }
    return random.choice(possible.get(question["type"], WORDS))
