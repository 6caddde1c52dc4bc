"""Makes the boxes that hold figures, from the findings' statistics."""

from collections import Counter

from django.template.defaultfilters import floatformat
from django.utils.translation import gettext as _

from chat.agents import ToolError
from chat.interview.models import Interview
from chat.interview.workspace.asking.arguments import BreakDown, Count, Selection
from chat.interview.workspace.asking.boxes import Box, TableRow, inbox_url
from chat.interview.workspace.asking.catalogue import shortened
from chat.interview.workspace.asking.groups import MAX_COMPARED, Group, commonest, periods, with_condition
from chat.interview.workspace.asking.scope import Scope
from chat.interview.workspace.findings.charts import Bar, Chart, chart_of
from chat.interview.workspace.findings.statistics import Counts, statistics_of
from chat.interview.workspace.inbox.fields import Field
from chat.interview.workspace.inbox.filters import Filters

MAX_BOX_ROWS = 30


def count(scope: Scope, request: Count) -> Box:
    filters = scope.filters(request)
    box = Box.about(_("Interviews"), filters)
    with statistics_of(filters) as statistics:
        started, completed, median = statistics.started, statistics.completed, statistics.median_time()
    box.figures = [(_("Started"), _number(started)), (_("Completed"), _share(completed, started))]
    if median is not None:
        box.figures.append((_("Median minutes to finish"), floatformat(median.total_seconds() / 60, "-1g")))
    if request.over:
        box.columns = [_("Started"), _("Completed")]
        for group in periods(filters, request, request.over):
            with statistics_of(scope.filters_for(group.query)) as part:
                _add_row(box, scope, group, [_number(part.started), _share(part.completed, part.started)])
        box.notes.append(_periods_note())
    return box


def break_down(scope: Scope, request: BreakDown) -> Box:
    field, filters = scope.field(request.question), scope.filters(request)
    if field.chart in (None, "latest"):
        raise ToolError("Its answers are words. Use read_answers, or count_interviews with the test `has`.")
    if request.by and request.over:
        raise ToolError("Give `by` or `over`, not both.")
    chart = chart_of(field, _counts(filters, field))
    box = Box.about(field.heading, filters)
    box.figures = [(_("Answers"), _number(chart.total)), *chart.figures.items()]
    if request.by:
        _compare(box, scope, chart, _by_answer(box, filters, scope.field(request.by)))
    elif request.over:
        _compare(box, scope, chart, periods(filters, request, request.over))
        box.notes.append(_periods_note())
    elif field.chart == "grid" and chart.extra:
        _add_grid(box, chart.extra)
    else:
        for bar in _largest(box, chart.bars):
            box.add_bar(bar, bar.where and inbox_url(scope.journey, with_condition(filters, bar.where)))
    box.notes += _caveats(field)
    return box


def drop_off(scope: Scope, request: Selection) -> Box:
    filters = scope.filters(request)
    box = Box.about(_("Where people stopped"), filters)
    with statistics_of(filters) as statistics:
        started, in_review = statistics.started, statistics.with_status(Interview.Status.REVIEW)
    spec = scope.columns.specs.get(scope.journey.published_id or 0)
    stopped: Counter[str] = Counter()
    for status, path, amount in statistics.places:
        if status == Interview.Status.IN_PROGRESS:
            place = spec.outline.at(path) if spec else None
            stopped[place.name if place and place.name not in scope.private else ""] += amount
    places = spec.outline.places if spec else []
    bars = [Bar(str(place.item), stopped[place.name], started) for place in places]
    bars += [Bar(_("Somewhere else"), stopped[""], started), Bar(_("The last check"), in_review, started)]
    unfinished = started - statistics.completed
    box.figures = [(_("Started"), _number(started)), (_("Not finished"), _share(unfinished, started))]
    for bar in _largest(box, [bar for bar in bars if bar.amount]):
        box.add_bar(bar)
    box.notes.append(_("Shares are of all who started. Some may still come back."))
    return box


def _counts(filters: Filters, field: Field) -> Counts:
    with statistics_of(filters) as statistics:
        return statistics.counts([field])[field.name]


def _by_answer(box: Box, filters: Filters, field: Field) -> list[Group]:
    if not field.categories or field.chart == "histogram":
        raise ToolError("`by` needs a question with options. For numbers, make a call for each range.")
    bars = chart_of(field, _counts(filters, field)).bars
    compared = commonest(bars)
    box.conditions.insert(0, _("By “%(question)s”") % {"question": shortened(field.heading)})
    if len(compared) < sum(bool(bar.amount) for bar in bars):
        box.notes.append(_("Only the %(count)d largest groups are shown.") % {"count": len(compared)})
    if field.type.is_list or not field.is_sortable:
        box.notes.append(_("One person can be in several groups."))
    return [Group(bar.label, with_condition(filters, bar.where)) for bar in compared]


def _compare(box: Box, scope: Scope, whole: Chart, groups: list[Group]) -> None:
    """Adds a row for each group: its statistics if the answers are numbers, or else each option's share."""
    options = [] if whole.figures else commonest(whole.bars)
    box.columns = [_("Answers"), *whole.figures, *(shortened(bar.label) for bar in options)]
    if options and len(options) < sum(bool(bar.amount) for bar in whole.bars):
        box.notes.append(_("Only the %(count)d commonest answers are shown.") % {"count": len(options)})
    for group in groups:
        counts = _counts(scope.filters_for(group.query), whole.field)
        figures = chart_of(whole.field, counts).figures  # This also spells out the counts' categories.
        cells = [figures.get(name, "—") for name in whole.figures]
        cells += [_share(counts.categories[bar.where.split(":", 2)[2]], counts.total) for bar in options]
        _add_row(box, scope, group, [_number(counts.total), *cells])


def _add_row(box: Box, scope: Scope, group: Group, cells: list[str]) -> None:
    box.rows.append(TableRow(shortened(group.label), cells, inbox_url(scope.journey, group.query)))


def _add_grid(box: Box, rows: list[tuple[str, list[Bar]]]) -> None:
    box.columns = [shortened(bar.label) for bar in rows[0][1][:MAX_COMPARED]]
    for label, bars in rows[:MAX_BOX_ROWS]:
        box.rows.append(
            TableRow(shortened(label), [_share(bar.amount, bar.of) for bar in bars[:MAX_COMPARED]])
        )
    if len(rows) > MAX_BOX_ROWS or len(rows[0][1]) > MAX_COMPARED:
        box.notes.append(_("Only a part of the grid is shown. Findings has all of it."))


def _largest(box: Box, bars: list[Bar]) -> list[Bar]:
    """Returns as many bars as a box can hold, in their own order, and notes on it if any are left out."""
    if len(bars) > MAX_BOX_ROWS:
        box.notes.append(_("Only the %(count)d largest are shown.") % {"count": MAX_BOX_ROWS})
    kept = sorted(range(len(bars)), key=lambda index: -bars[index].amount)[:MAX_BOX_ROWS]
    return [bars[index] for index in sorted(kept)]


def _caveats(field: Field) -> list[str]:
    notes = []
    if field.type.is_list and field.categories:
        notes.append(_("One answer can count in several places."))
    if not field.is_sortable:
        notes.append(_("This is asked for each entry of a list, so one person can give several answers."))
    if getattr(field.question, "currency", None) is not None:
        notes.append(_("Amounts are as they were given, with no conversion between currencies."))
    if unit := getattr(field.question, "unit", ""):
        notes.append(_("In %(unit)s.") % {"unit": unit})
    return notes


def _periods_note() -> str:
    return _("By when the interview started. Up to %(count)d rows, the latest.") % {"count": MAX_COMPARED}


def _number(amount: int) -> str:
    return floatformat(amount, "g")


def _share(amount: int, of: int) -> str:
    return f"{_number(amount)} ({round(100 * amount / of)}%)" if of else "0"
