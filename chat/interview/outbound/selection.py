"""The interviews to export, read in batches so that memory does not grow with their number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db.models import F, QuerySet

from chat.interview.models import Interview, Journey
from chat.interview.outbound.columns import Columns
from chat.interview.outbound.findings import ModelFindings

BATCH = 200


@dataclass
class Selection:
    journey: Journey
    interviews: QuerySet[Interview]
    zone: tzinfo | None = None  # For times. With none they are in UTC, and the CSV does not say so.
    codes: bool = False  # Whether a workbook has keys and values, in place of labels.

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.journey)

    @cached_property
    def findings(self) -> ModelFindings:
        return ModelFindings(self.journey.pk)

    def batches(self) -> Iterator[Sequence[Interview]]:
        """Yields the interviews in batches, oldest first, with their sheets.

        The filters are run only once.
        """
        known = self.interviews.filter(version__in=list(self.columns.versions))
        ids = list(known.order_by("started_at", "pk").values_list("pk", flat=True))
        rows = Interview.objects.defer("search_text", "derived", "state").order_by("started_at", "pk")
        rows = rows.annotate(time_zone=F("conversation__time_zone")).select_related("personal_link__invitee")
        for start in range(0, len(ids), BATCH):
            if batch := list(rows.filter(pk__in=ids[start : start + BATCH])):
                self.columns.fill_sheets(batch)
                yield batch


def zone_of(interview: Any) -> str:
    """Returns the zone of the times that an interview from `batches` has among its answers."""
    return str(interview.time_zone or settings.TIME_ZONE)
