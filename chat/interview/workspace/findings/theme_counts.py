"""Counts how many interviews have each theme, among all of them or a selection."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import Count, QuerySet

from chat.interview.models import Analysis, Evidence, Finding, Interview, Label


@dataclass
class CountedTheme:
    label: Label
    count: int
    of: int
    quotes: list[Evidence] = field(default_factory=list)

    @property
    def percent(self) -> float:
        return 100 * self.count / max(self.of, 1)


class ThemeCounts:
    """Counts the interviews that have each theme. With no `interviews` it counts all, which spares a join."""

    def __init__(self, analyses: Collection[Analysis], interviews: QuerySet[Interview] | None) -> None:
        ids = [analysis.pk for analysis in analyses if analysis.pk]
        self.labels = Label.objects.filter(analysis__in=ids)
        self.findings = Finding.objects.filter(analysis__in=ids, outcome=Finding.Outcome.READ)
        self.evidence = Evidence.objects.filter(label__analysis__in=ids)
        if interviews is not None:
            self.findings = self.findings.filter(interview__in=interviews.values("pk"))
            self.evidence = self.evidence.filter(finding__interview__in=interviews.values("pk"))

    def by_analysis(self) -> dict[int, list[CountedTheme]]:
        """Returns each analysis's themes, commonest first. A share is of the people who have been read."""
        people = dict(self.findings.values_list("analysis").annotate(count=Count("*")))
        counts = dict(self.evidence.order_by().values_list("label").annotate(count=Count("*")))
        themes = defaultdict(list)
        for label in sorted(self.labels, key=lambda label: -counts.get(label.pk, 0)):
            counted = CountedTheme(label, counts.get(label.pk, 0), people.get(label.analysis_id, 0))
            themes[label.analysis_id].append(counted)
        return themes

    def quotes_for(self, label: Label) -> QuerySet[Evidence]:
        return self.evidence.filter(label=label).select_related("finding").order_by("-pk")
