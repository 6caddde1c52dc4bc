import itertools
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.interview.definitions.reports import ReportSpec
from chat.interview.models import Report
from chat.interview.reports.download import as_markdown
from chat.interview.reports.sections import divide, finished_sections
from tests.support import sheets

SPEC = ReportSpec(
    title="Plan", sections=[{"title": "Mix", "kind": "split", "of": "budget"}, {"title": "Risks"}]
)
SPLIT = {
    "text": "So.",
    "shares": [{"label": "A", "percent": 67, "why": ""}, {"label": "B", "percent": 33, "why": ""}],
}


def sheet(value):
    return sheets.sheet(sheets.journey(sheets.ask("budget", "money")), {"budget": value or sheets.SKIPPED})


@settings(derandomize=True)
@given(st.decimals(0, 10**9, places=2), st.sets(st.integers(1, 99), max_size=9))
def test_amounts_add_up_exactly_and_each_is_within_a_unit_of_its_share(total, cuts):
    edges = [0, *sorted(cuts), 100]
    percents = [high - low for low, high in itertools.pairwise(edges)]
    amounts = divide(total, percents)
    assert sum(amounts) == total
    assert all(abs(a - total * p / Decimal(100)) < 1 for a, p in zip(amounts, percents, strict=True))


@pytest.mark.parametrize(
    ("budget", "amounts"),
    [
        ({"amount": "5001", "currency": "USD"}, ["$3,351", "$1,650"]),
        ({"min": "1000", "max": "5000", "currency": "EUR"}, ["€670–€3,350", "€330–€1,650"]),
        ({"min": None, "max": "1000", "currency": "USD"}, ["Under $670", "Under $330"]),
        ({"amount": "0", "currency": None}, [None, None]),
        (None, [None, None]),
    ],
)
def test_the_server_works_out_amounts_when_the_budget_allows(budget, amounts):
    [section] = finished_sections(
        SPEC, sheet(budget), {"section_1": SPLIT, "section_2": {"text": "Half a sen"}}
    )
    assert [share.get("amount") for share in section["shares"]] == amounts


def test_a_split_that_does_not_add_up_is_never_shown():
    short = {**SPLIT, "shares": SPLIT["shares"][:1]}
    assert finished_sections(SPEC, sheet(None), {"section_1": short, "section_2": {}}) == []


def test_the_download_has_the_split_as_a_table_and_no_live_markup():
    share = {"label": "A|B", "percent": 100, "why": "Two\nlines", "amount": "$5"}
    report = Report(sections=[{"title": "Mix", "text": "<img src=x> ![a](b) 1 < 2", "shares": [share]}])
    assert as_markdown("Plan", report, is_stale=False).splitlines()[4:] == [
        "&lt;img src=x> &#33;[a](b) 1 < 2",
        "",
        "|  | % | Amount | Why |",
        "| --- | --- | --- | --- |",
        "| A\\|B | 100 | $5 | Two lines |",
    ]
