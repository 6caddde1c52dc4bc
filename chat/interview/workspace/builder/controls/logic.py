"""The controls for a condition and for a score, each of which is menus or, on request, text."""

from contextlib import suppress
from typing import Any

from chat.interview.expressions.syntax import Call, ExpressionError, Reference, parse, write
from chat.interview.expressions.values import Kind
from chat.interview.workspace.builder.controls.base import Words
from chat.interview.workspace.builder.names import Name
from chat.interview.workspace.builder.rules import Rule

MAX_RULES = 50


class Formula(Words):
    """An expression as text. The state of a subclass is text too, when it has no menus to show."""

    template = "formula"

    @property
    def is_text(self) -> bool:
        return isinstance(self.state, str)

    @property
    def can_be_menus(self) -> bool:
        return False

    def wants_text(self) -> bool:
        action = self.context.action
        return action == f"text {self.name}" or (self._posted_text() and action != f"menus {self.name}")

    def _posted_text(self) -> bool:
        return self.name in self.context.request.POST


class RuleList(Formula):
    template = "condition"

    @property
    def can_be_menus(self) -> bool:
        return self.context.rules.read(self.context.names.read(self.state)) is not None

    @property
    def subjects(self) -> dict[str, str]:
        """What its rules can test: whatever comes before the item, and for a check its own question too."""
        own = f"{{{self.context.node.key}}}" if self.context.node and not self.name.endswith("when") else ""
        return {
            text: one.label
            for text, one in self.context.rules.subjects.items()
            if self.context.is_earlier(one.indexes) or text == own
        }

    @property
    def rows(self) -> list[tuple[Rule, Any]]:
        return [(Rule(*rule), self.context.rules.subject(rule[0])) for rule in self.state["rules"]]

    def shown(self, value: Any) -> Any:
        text = self.context.rules.text_of(value)
        if self.wants_text() or (found := self.context.rules.read(text)) is None or len(found[1]) > MAX_RULES:
            return super().shown(text)
        return {"join": found[0], "rules": found[1]}

    def posted(self) -> Any:
        if self._posted_text():
            return super().posted()
        context, names = self.context, (f"{self.name}-{number}" for number in range(MAX_RULES))
        rules = [rule for name in names if context.action != f"remove {name}" and (rule := self._rule(name))]
        if context.action == f"add {self.name}" and self.subjects:
            rules.append(context.rules.first_rule([*self.subjects][-1]))
        return {"join": "or" if context.text(f"{self.name}-join") == "or" else "and", "rules": rules}

    def stored(self, state: Any) -> Any:
        if isinstance(state, str):
            return super().stored(state)
        return self.context.rules.write(state["join"], state["rules"]) or None

    def in_words(self, value: Any) -> str:
        return self.context.rules.in_words(value)

    def _rule(self, name: str) -> Rule | None:
        text, rules = self.context.text, self.context.rules
        try:
            parse(subject := text(f"{name}-subject"))
        except ExpressionError:
            return None
        first, operator = rules.first_rule(subject), text(f"{name}-operator")
        if subject != text(f"{name}-was") or operator not in rules.subject(subject).operators:
            return first
        rule = Rule(subject, operator, text(f"{name}-value").strip() or first.value)
        return rule if rule.takes_a_value else rule._replace(value="")


class Score(Formula):
    """A score's control. Its menus are a tick for each question whose score is added up."""

    template = "score"

    @property
    def can_be_menus(self) -> bool:
        return self._added_up(self.context.names.read(self.state)) is not None

    @property
    def scored(self) -> list[Name]:
        own = self.context.node.key if self.context.node else ""
        names = (name for name in self.context.names.by_path.values() if name.path != own)
        return [
            name for name in names if name.type.has_scores or name.type.kind in (Kind.NUMBER, Kind.BOOLEAN)
        ]

    def shown(self, value: Any) -> Any:
        paths = None if self.wants_text() else self._added_up(value or "")
        return super().shown(value) if paths is None else paths

    def posted(self) -> Any:
        if self._posted_text():
            return super().posted()
        ticked = self.context.texts(f"{self.name}-scored")
        return [name.path for name in self.scored if name.path in ticked]

    def stored(self, state: Any) -> Any:
        if isinstance(state, str):
            return super().stored(state)
        return write(Call("score", tuple(map(Reference.to, state)))) if state else None

    def in_words(self, value: Any) -> str:
        return self.context.names.show(value or "")

    def _added_up(self, text: str) -> list[str] | None:
        with suppress(ExpressionError):
            tree = parse(text) if text else Call("score", ())
            if isinstance(tree, Call) and tree.name == "score":
                paths = [name.path for name in self.scored if Reference.to(name.path) in tree.arguments]
                return paths if len(paths) == len(tree.arguments) else None
        return None
