"""The order of the inbox, and the interview before or after another in it."""

from uuid import UUID

from django.db.models import F, Q, QuerySet

from chat.interview.models import Interview
from chat.interview.workspace.inbox.filters import Filters

# Names that no key can have.
STARTED, STATUS = "(started)", "(status)"


class Order:
    """Sorts by one column, with empty cells last. `sort` is its name, with a minus for descending."""

    def __init__(self, sort: str, filters: Filters) -> None:
        self.filters, self.name, self.is_descending = filters, sort.removeprefix("-"), sort.startswith("-")
        self.field = filters.fields.get(self.name)
        if not (self.field.is_sortable if self.field else self.name in (STARTED, STATUS)):
            self.field, self.name, self.is_descending = None, STARTED, True

    def interviews(self, *, backwards: bool = False) -> QuerySet[Interview]:
        nulls = {"nulls_first": True} if backwards else {"nulls_last": True}
        nulls = nulls if self.field else {}  # The index on the start has them the other way.
        key = F("sort_key").desc(**nulls) if self.is_descending != backwards else F("sort_key").asc(**nulls)
        ties = ("-started_at", "-pk") if self._is_newest_first != backwards else ("started_at", "pk")
        return self._keyed(self.filters.interviews).order_by(key, *ties)

    def beside(self, interview_id: UUID, *, backwards: bool) -> UUID | None:
        """Returns the next or the previous. The one given may have ceased to pass the filters."""
        found = self._keyed(self.filters.journey.interviews.filter(pk=interview_id))
        for key, started_at in found.values_list("sort_key", "started_at"):  # type: ignore[misc]
            way = "lt" if self._is_newest_first != backwards else "gt"
            in_a_tie = Q(**{f"started_at__{way}": started_at}) | Q(
                started_at=started_at, **{f"pk__{way}": interview_id}
            )
            if key is None:
                beyond = (Q(sort_key__isnull=True) & in_a_tie) | (
                    Q(sort_key__isnull=False) if backwards else Q()
                )
            else:
                way = "lt" if self.is_descending != backwards else "gt"
                beyond = Q(**{f"sort_key__{way}": key}) | (Q(sort_key=key) & in_a_tie)
                beyond |= Q() if backwards else Q(sort_key__isnull=True)
            return self.interviews(backwards=backwards).filter(beyond).values_list("pk", flat=True).first()
        return None

    @property
    def _is_newest_first(self) -> bool:
        return self.name != STARTED or self.is_descending

    def _keyed(self, interviews: QuerySet[Interview]) -> QuerySet[Interview]:
        if self.field:
            return self.field.with_sort_key(interviews)
        return interviews.annotate(sort_key=F("status" if self.name == STATUS else "started_at"))
