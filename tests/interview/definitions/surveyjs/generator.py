"""Makes surveys at random, with every kind of logic that the importer carries over."""

from random import Random

from tests.interview.definitions.surveyjs.parts import question

ORDER = ["=", "!=", "<", "<=", ">", ">=", "<>", "greater"]
NUMBERS = [f"@ {sign} {number}" for sign in ORDER for number in (0, 2, "'3'")]
# Each kind of question, with tests of it.
KINDS = [
    ({"inputType": "number"}, [*NUMBERS, "@ * 2 - 1 > 2", "@ ^ 2 >= 4", "@", "@ anyof [1, 2]"]),
    ({"type": "rating"}, NUMBERS),
    ({"type": "dropdown", "choices": [0, 1, 2, 3]}, [*NUMBERS, "@", "!@"]),
    ({"type": "radiogroup", "choices": ["1", "2", "3"]}, NUMBERS),
    ({}, ["@ = 'RED'", "@ contains 'red'", "@ notcontains 'wine'", "@ != blue", "@ = ''"]),
    ({"inputType": "date"}, ["age(@) >= 18", "@ < '2000-01-01'", "year(@) = 2020", "@ < today(-3)"]),
    ({"type": "boolean"}, ["@ = true", "@ = false", "@ != true", "@", "!@", "@ = 'false'", "@ = 1"]),
    ({"type": "boolean", "labelTrue": "On", "labelFalse": "Off"}, ["@ = true", "@ != false", "@"]),
    ({"type": "boolean", "valueTrue": "y", "valueFalse": "n"}, ["@ = 'y'", "@ = true", "@ <> 'n'"]),
    (
        {"type": "radiogroup", "choices": ["a", "ab", "c|Sea"], "showOtherItem": True, "hasNone": True},
        ["@ = 'a'", "@ != 'other'", "@ = 'none'", "@ contains 'a'", "@ anyof ['c', 'other']", "@ = 'gone'"],
    ),
    (
        {"type": "checkbox", "choices": ["a", "b", "c"], "hasOther": True, "showNoneItem": True},
        [
            *("@ contains 'a'", "@ notcontains 'b'", "@ = ['a', 'b']", "@ != ['none']", "@ allof ['a', 'c']"),
            *("@ anyof ['b', 'other']", "@ noneof ['a', 'b']", "@ = 'a'"),
        ],
    ),
]


class Generator:
    def __init__(self, seed):
        self.random, self.count = Random(seed), 0
        self.tests, self.numbers = [], []

    def survey(self):
        survey = {"pages": [], "triggers": [], "calculatedValues": [], "completedHtml": "Done"}
        for number in range(4):
            page = {"name": f"page{number}", **self.condition(0.3)}
            page["elements"] = [self.element() for _ in range(self.random.randint(1, 4))]
            survey["pages"].append(page)
            if self.numbers and self.random.random() < 0.5:
                name = self.name()
                survey["calculatedValues"].append({"name": name, "expression": self.formula()})
                self.tests += [[f"{{{name}}} > 2", f"{{{name}}} <= 1"]]
            if self.random.random() < 0.25:
                survey["triggers"].append({"type": "complete", "expression": self.test()})
            elif number < 2 and self.random.random() < 0.3 and not survey["triggers"]:
                survey["triggers"].append({"type": "skip", "expression": self.test(), "gotoName": "last"})
        survey["pages"].append({"name": "end", "elements": [question("last", **self.condition(0.3))]})
        survey["completedHtmlOnCondition"] = [{"expression": self.test(), "html": "Special"}]
        return survey

    def name(self):
        self.count += 1
        return f"q{self.count}"

    def formula(self):
        a, b = self.random.choice(self.numbers), self.random.choice(self.numbers)
        return self.random.choice(
            [f"{a} + {b} * 2", f"iif({self.test()}, {a}, 3) - 1", f"sum({a}, {b}) / 2", f"max({a}, {b}, 1)"]
        )

    def test(self, depth=2):
        if depth and self.random.random() < 0.4:
            form = self.random.choice(["{} and {}", "{} or {}", "({} || {})", "!({} && {})"])
            return form.format(self.test(depth - 1), self.test(depth - 1))
        if len(self.numbers) > 1 and self.random.random() < 0.15:
            return f" {self.random.choice(ORDER)} ".join(self.random.sample(self.numbers, 2))
        return self.random.choice(self.random.choice(self.tests))

    def condition(self, chance=0.6):
        return {"visibleIf": self.test()} if self.tests and self.random.random() < chance else {}

    def element(self):
        roll, name = self.random.random(), self.name()
        if roll < 0.15:
            return question(name, "panel", **self.condition(), elements=[self.simple(), self.simple()])
        if roll < 0.25:
            condition, outer = self.condition(), list(self.tests)
            inner = [self.simple("panel."), self.simple("panel.")]
            self.tests = [*outer, [test.replace("panel.", f"{name}[0].") for test in self.tests[-1]]]
            return question(name, "paneldynamic", **condition, templateElements=inner)
        if roll < 0.32:
            matrix = question(name, "matrix", **self.condition(), rows=["x", "y"], columns=[1, 2, 3])
            self.tests.append([test.replace("@", f"{{{name}.x}}") for test in NUMBERS])
            return matrix
        return self.simple()

    def simple(self, prefix=""):
        (settings, tests), name = self.random.choice(KINDS), self.name()
        made = question(name, **settings, **self.condition())
        self.tests.append(
            [one.replace("@", f"{{{prefix}{name}}}") for one in [*tests, "@ empty", "@ notempty"]]
        )
        if NUMBERS[0] in tests and not prefix:
            self.numbers.append(f"{{{name}}}")
        return made
