"""Narrows a journey's interviews by a page's query. The inbox, the findings and the exports share it."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.http import QueryDict
from django.utils import timezone
from django.utils.text import smart_split
from django.utils.translation import gettext_lazy as _

from chat.conversations import Refusal
from chat.interview.access.roles import name_of, readers_of
from chat.interview.models import Evidence, Interview, Journey, Label, Triage
from chat.interview.outbound.columns import Columns
from chat.interview.reading.text import searchable
from chat.interview.workspace.inbox.conditions import AnswerFilter, input_type_for, operators_for
from chat.interview.workspace.inbox.fields import Field, fields_of

MAX_CONDITIONS = 10
_MOST_WORDS, _MOST_TAGS = 8, 200
# Not as joins: Postgres takes the null side of one for rare, and then picks a plan that is ten times slower.
_OWN_TRIAGE = Triage.objects.filter(interview=OuterRef("pk"))
IS_NEW = ~Q(Exists(_OWN_TRIAGE.exclude(mark=Triage.Mark.NEW)))
_IS_NOBODYS = ~Q(Exists(_OWN_TRIAGE.exclude(assignee=None)))
_ANY = ("", _("Any"))
_ANY_ALERT = "*"
_IS_GONE = {"invalid_choice": _("That one has been merged or deleted. Choose another.")}
_DAY = forms.DateInput({"type": "date"})


class FilterForm(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput)
    status = forms.ChoiceField(label=_("Status"), required=False, choices=[_ANY, *Interview.Status.choices])
    mark = forms.ChoiceField(label=_("Marked"), required=False, choices=[_ANY, *Triage.Mark.choices])
    assignee = forms.ChoiceField(label=_("Assigned to"), required=False)
    tag = forms.CharField(label=_("Tag"), required=False, max_length=40, widget=forms.Select)
    alert = forms.ChoiceField(label=_("Alert"), required=False)
    ai_tag = forms.ChoiceField(label=_("Tag by AI"), required=False, error_messages=_IS_GONE)
    theme = forms.ChoiceField(label=_("Theme"), required=False, error_messages=_IS_GONE)
    since = forms.DateField(label=_("Started from"), required=False, widget=_DAY)
    until = forms.DateField(label=_("Started until"), required=False, widget=_DAY)


class Filters:
    """The filters in a page's query.

    With a `problem`, they leave no interviews: a filter that was ignored would show or change too many.
    """

    def __init__(self, query: QueryDict, journey: Journey) -> None:
        self.journey, self.columns = journey, Columns(journey)
        self.fields = fields_of(journey, self.columns)
        self.people = {str(user.pk): name_of(user) for user in readers_of(journey)}
        self.tags = list(journey.tags.values_list("name", flat=True).distinct()[:_MOST_TAGS])
        self.form = self._form_for(query)
        self.conditions: list[AnswerFilter] = []
        self.interviews, self.problem = journey.interviews.all(), ""
        try:
            self._narrow(query)
        except Refusal as refusal:
            self.interviews, self.problem = self.interviews.none(), str(refusal)
        self.being_added: Field | None = self.fields.get(query.get("on", ""))
        if "op" in query and not self.problem:
            self.being_added = None

    def check(self) -> None:
        if self.problem:
            raise Refusal(self.problem)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.query)

    @cached_property
    def query(self) -> QueryDict:
        """The same filters, with nothing that is empty or is not a filter."""
        query = QueryDict(mutable=True)
        query.update(
            {name: text for name in self.form.fields if (text := self.form.data.get(name, "").strip())}
        )
        if self.conditions:
            query.setlist("where", [condition.written for condition in self.conditions])
        return query

    @property
    def in_words(self) -> list[tuple[str, str]]:
        """The name of each of the form's filters that is set, with what it says."""
        chosen = [self.form[name] for name in self.query if name in self.form.fields]
        return [
            (
                one.name,
                f"{one.label}: {dict(getattr(one.field, 'choices', ())).get(one.value(), one.value())}",
            )
            for one in chosen
        ]

    @property
    def menu(self) -> dict[str, Any]:
        """The controls for the condition that is being added."""
        field = self.being_added
        return {"operators": operators_for(field), "input_type": input_type_for(field)} if field else {}

    def _form_for(self, query: QueryDict) -> FilterForm:
        form: Any = FilterForm(query, label_suffix="")
        form.fields["assignee"].choices = [_ANY, ("nobody", _("Nobody")), *self.people.items()]
        tags = dict.fromkeys(filter(None, [*self.tags, query.get("tag")]))
        form.fields["tag"].widget.choices = [_ANY, *zip(tags, tags, strict=True)]
        specs = self.columns.specs.values()
        if alerts := {name: str(alert) for spec in specs for name, alert in spec.outline.alerts.items()}:
            form.fields["alert"].choices = [_ANY, (_ANY_ALERT, _("Raised any alert")), *alerts.items()]
        else:
            del form.fields["alert"]
        for name, choices in self._label_choices().items():
            form.fields[name].choices = [_ANY, *choices]
            if not (choices or query.get(name)):
                del form.fields[name]
        made: FilterForm = form
        return made

    def _label_choices(self) -> dict[str, list[tuple[str, str]]]:
        """Returns the summaries' tags, and the themes, each after its question if several have themes."""
        labels = Label.objects.filter(analysis__journey=self.journey).order_by("analysis", "name")
        rows = list(labels.values_list("pk", "name", "analysis__question"))
        themed = {question for _pk, _name, question in rows if question in self.fields}
        return {
            "ai_tag": [(str(pk), name) for pk, name, question in rows if not question],
            "theme": [
                (str(pk), f"{self.fields[question].label} · {name}" if len(themed) > 1 else name)
                for pk, name, question in rows
                if question in themed
            ],
        }

    def _narrow(self, query: QueryDict) -> None:
        if not self.form.is_valid():
            name, errors = next(iter(self.form.errors.items()))
            raise Refusal(f"{self.form[name].label}: {errors[0]}")
        self.interviews = self.interviews.filter(*_tests(self.form.cleaned_data), *self._searches())
        written = [text.split(":", 2) for text in query.getlist("where")]
        if picked := query.get("picked"):  # Old links to the admin's inbox have this filter.
            written.append([picked.partition(":")[0], "is", picked.partition(":")[2]])
        if query.get("on") and "op" in query:
            written.append([query.get("on", ""), query.get("op", ""), query.get("value", "")])
        if len(written) > MAX_CONDITIONS:
            raise Refusal(_("Filter by up to %(limit)d answers at once.") % {"limit": MAX_CONDITIONS})
        for name, *rest in written:
            if name not in self.fields or len(rest) != 2:
                raise Refusal(_("One of the filters is for a question that this journey does not have."))
            condition = AnswerFilter(self.fields[name], rest[0], rest[1][:600])
            self.interviews = self.interviews.filter(condition.as_query())
            self.conditions.append(condition)

    def _searches(self) -> Iterator[Q]:
        """Yields a test for each word. An answer's stored words have the label that its option had then."""
        for word in list(smart_split(self.form.cleaned_data["q"]))[:_MOST_WORDS]:
            folded = searchable(word.strip('"'))
            test = Q(search_text__contains=folded)
            renamed = [
                (name, value)
                for (name, value), label in self.columns.renamed.items()
                if folded in searchable(label)
            ]
            for name, value in renamed[:_MOST_WORDS]:
                test |= self.fields[name].having(category=value)
            yield test


def _tests(chosen: dict[str, Any]) -> list[Q]:
    tests = []
    if chosen["status"]:
        tests.append(Q(status=chosen["status"]))
    if mark := chosen["mark"]:
        tests.append(IS_NEW if mark == Triage.Mark.NEW else Q(triage__mark=mark))
    if assignee := chosen["assignee"]:
        tests.append(_IS_NOBODYS if assignee == "nobody" else Q(triage__assignee=assignee))
    if chosen["tag"]:
        tests.append(Q(tags__name=chosen["tag"]))
    if alert := chosen.get("alert"):
        tests.append(~Q(alerts={}) if alert == _ANY_ALERT else Q(alerts__has_key=alert))
    for label_id in filter(None, [chosen.get("ai_tag"), chosen.get("theme")]):
        tests.append(Q(pk__in=Evidence.objects.filter(label=label_id).values("finding__interview")))
    # A day at either end of the calendar has no midnight in some zones.
    if chosen["since"] and chosen["since"].year > date.min.year:
        tests.append(Q(started_at__gte=midnight(min(chosen["since"], date(9999, 1, 1)))))
    if chosen["until"] and chosen["until"].year < date.max.year:
        tests.append(Q(started_at__lt=midnight(chosen["until"] + timedelta(days=1))))
    return tests


def midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))
