"""The picture of a journey's routes: its items down a line, with a branch for each condition."""

from dataclasses import dataclass, field

from django.http import HttpResponse

from chat.interview.definitions.publishing import working_copy
from chat.interview.question_types.ending import Ending
from chat.interview.workspace.builder.draft import Draft, DraftNode
from chat.interview.workspace.builder.rules import rules_for
from chat.interview.workspace.pages import Visit, journey_page


@dataclass
class Stop:
    node: DraftNode
    inside: list["Stretch"]  # Of a group.

    @property
    def is_an_ending(self) -> bool:
        return issubclass(self.node.item_type, Ending)


@dataclass
class Stretch:
    """Items in a row that have the same condition, or none."""

    condition: str
    stops: list[Stop] = field(default_factory=list)

    @property
    def ends(self) -> bool:
        return any(stop.is_an_ending for stop in self.stops)


@journey_page("view_journey")
def show(visit: Visit) -> HttpResponse:
    draft = Draft(working_copy(visit.journey))
    stretches = _stretches(draft, None)
    has_an_end = any(one.ends and not one.condition for one in stretches)
    return visit.render(
        "builder/routes",
        stretches=stretches,
        has_an_end=has_an_end,
        forks=any(one.item.get("when") for one in draft.nodes),
    )


def _stretches(draft: Draft, parent: DraftNode | None) -> list[Stretch]:
    stretches: list[Stretch] = []
    for node in (one for one in draft.nodes if one.parent is parent):
        condition = rules_for(draft, node).in_words(when) if (when := node.item.get("when")) else ""
        if not stretches or stretches[-1].condition != condition or stretches[-1].ends:
            stretches.append(Stretch(condition))
        stretches[-1].stops.append(Stop(node, _stretches(draft, node) if node.is_a_group else []))
    return stretches
