"""What of a journey a model may ask about. Every tool reaches the answers through this."""

from functools import cached_property

from django.http import QueryDict

from chat.agents import ToolError
from chat.interview.answers.indexing import ENDING
from chat.interview.answers.privacy import private_names
from chat.interview.models import Journey
from chat.interview.outbound.columns import Columns
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.computed import Computed
from chat.interview.question_types.ending import Ending
from chat.interview.workspace.asking.arguments import Condition, Selection
from chat.interview.workspace.inbox.conditions import operators_for
from chat.interview.workspace.inbox.fields import Field, fields_of
from chat.interview.workspace.inbox.filters import Filters


class Scope:
    """A journey without whatever is private in any of its versions."""

    def __init__(self, journey_id: int) -> None:
        self.journey = Journey.objects.select_related("published").get(pk=journey_id)
        self.columns = Columns(self.journey)
        self.private = frozenset[str]().union(*map(private_names, self.columns.versions.values()))

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Its questions, computed values and ending. Whatever else the inbox can filter by is left out."""
        specs = self.columns.specs.values()
        places = [place for spec in specs for place in spec.outline.places]
        names = {place.name for place in places if isinstance(place.item, Question | Computed)}
        # A hidden value is often a person's id, and cannot be marked private.
        names -= self.private | {key for spec in specs for key in spec.hidden}
        # The count of one ending gives away the others.
        if not any(place.name in self.private for place in places if isinstance(place.item, Ending)):
            names.add(ENDING)
        return {name: field for name, field in fields_of(self.journey, self.columns).items() if name in names}

    def field(self, name: str) -> Field:
        """Returns the field. One that is private is refused in the same words as one that is made up."""
        if name not in self.fields:
            raise ToolError("There is no question with that key that you can use. Call list_questions.")
        return self.fields[name]

    def filters(self, selection: Selection) -> Filters:
        """Returns the inbox's filters for a selection. Its search is never used: that covers every answer."""
        query = QueryDict(mutable=True)
        query.update({name: str(getattr(selection, name) or "") for name in ("status", "since", "until")})
        query.setlist("where", [self._written(condition) for condition in selection.where])
        return self.filters_for(query)

    def filters_for(self, query: QueryDict) -> Filters:
        filters = Filters(query, self.journey)
        if filters.problem:
            raise ToolError(filters.problem)
        return filters

    def _written(self, condition: Condition) -> str:
        """Returns the condition as the inbox writes it. An option that does not exist is an error, not 0."""
        field, test, value = self.field(condition.question), condition.test, condition.value
        if test in ("is", "not") and field.categories:
            by_label = {label.casefold(): name for name, label in field.menu}
            option = value if value in field.categories else by_label.get(value.casefold())
            if option is None:
                raise ToolError(f"{field.name} has no such option. Call list_questions to see its options.")
            value = option
        elif test not in operators_for(field):
            raise ToolError(f"The tests for {field.name} are: {', '.join(operators_for(field))}.")
        return f"{field.name}:{test}:{value}"
