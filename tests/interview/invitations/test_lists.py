from datetime import date
from io import BytesIO

import openpyxl
import pytest

from chat.conversations import Refusal
from chat.interview.invitations import tables
from chat.interview.invitations.checking import Person, check_list
from chat.interview.invitations.matching import guess_matching
from chat.interview.invitations.tables import read_table
from tests.support.sheets import ask
from tests.support.talk import publish_journey

CLEAN = "email,name,born,plan\nana@example.org,Ana Núñez,1990-04-23,Gold\nben@example.org,Ben,1985-03-04,\n"


@pytest.fixture
def check(db):
    questions = [
        ask("born", "date", label="Date of birth"),
        ask("plan", "choice", options=["Gold", "Basic"], other=False),
        ask("rent", "number"),
        ask("pet", "choice", options=["Cat", "Dog"], question="Which animal do you keep?"),
    ]
    version = publish_journey(*questions, format=2, hidden=["patient_id"], language="en", languages=["es"])

    def check(content, date_order=""):
        table = read_table(content.encode() if isinstance(content, str) else content)
        matching = guess_matching(table, version)
        matching.date_order = date_order
        return check_list(table, matching, version)

    return check


def workbook(**sheets):
    book, file = openpyxl.Workbook(), BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def outcome(checked):
    assert not (checked.bad or checked.duplicates or checked.unclear_date)
    return [
        (one.email, one.name, one.prefill["born"], one.prefill.get("plan", "").title())
        for one in checked.people
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(",", " , ").encode("utf-8-sig"),
        "Spring list, from desk@example.org\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("email,name,born,plan", "E-Mail Address,NAME,Date of Birth,PLAN").replace(
            "Gold", "gold"
        ),
        CLEAN.replace("1990-04-23", "23/04/1990").replace("1985-03-04", "4.3.1985"),
        CLEAN.replace("1990-04-23", "4/23/1990").replace("1985-03-04", "03/04/1985"),
        "First name,Last name,Email,Born,Plan\n"
        'Ana,Núñez,ana@example.org,"April 23, 1990",Gold\nBen,,<ben@example.org>,4 Mar 1985',
        workbook(
            People=[
                ["Spring"],
                [],
                [None, "Email", "Name", "Born", "Plan"],
                [None, "ana@example.org", "Ana Núñez", date(1990, 4, 23), "Gold"],
                [None, "ben@example.org ", "Ben", date(1985, 3, 4)],
            ]
        ),
    ],
    ids=range(10),
)
def test_a_list_as_people_save_it_reads_as_a_clean_one(check, content):
    expected = [
        ("ana@example.org", "Ana Núñez", "1990-04-23", "Gold"),
        ("ben@example.org", "Ben", "1985-03-04", ""),
    ]
    assert outcome(check(content)) == outcome(check(CLEAN)) == expected


@pytest.mark.parametrize(
    "pasted",
    [
        "Ana <ana@example.org>, Ben <ben@example.org>",
        '"Ana" <ana@example.org>; Ben <ben@example.org>;',
        "Ana\tana@example.org\nBen\tben@example.org",
    ],
)
def test_pasted_addresses_need_no_headings(check, pasted):
    assert check(pasted).people == [
        Person("ana@example.org", "Ana", "", {}),
        Person("ben@example.org", "Ben", "", {}),
    ]


def test_a_date_that_can_be_read_two_ways_is_asked_about(check):
    rows = "email,born\nana@example.org,03/04/1990"
    assert (
        check(rows).unclear_date
        == check(f"{rows}\nb@example.org,13/1/1990\nc@example.org,1/13/1990").unclear_date
        == "03/04/1990"
    )
    assert [check(rows, order).people[0].prefill["born"] for order in ("day-first", "month-first")] == [
        "1990-04-03",
        "1990-03-04",
    ]


def test_each_bad_row_and_duplicate_is_named_with_its_cause(check):
    checked = check(
        "email;plan;rent\nana@example.org;;\nANA@example.org;;\nnobody;;\n;Gold;\n\n"
        "c@example.org;Tin;\nd@example.org;;1.200\ne@example.org f@example.org"
    )
    assert [one.email for one in checked.people] == ["ana@example.org"]
    assert checked.duplicates == [(3, "ANA@example.org", "Row 2 has the same address.")]
    causes = ["not one email", "no email", "plan, “Tin”", "thousands or for decimals", "not one email"]
    assert [one.row for one in checked.bad] == [4, 5, 7, 8, 9]
    assert all(cause in one.why for one, cause in zip(checked.bad, causes, strict=True))


def test_languages_and_hidden_values_are_taken(check):
    people = check(
        "email,Language,Patient ID\na@example.org,Spanish,007\nb@example.org,es-MX,\nc@example.org,fr,"
    ).people
    assert [(one.language, one.prefill) for one in people] == [
        ("es", {"patient_id": "007"}),
        ("es", {}),
        ("", {}),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"name\nAna", "no email address"),
        (b"a@example.org\n" * 4, "up to 3 rows"),
        (b"a@example.org" + b",x" * 100, "100 columns"),
        (b"x" * 10_000_001, "10 MB"),
        (workbook(A=[["a@example.org"]], B=[["b@example.org"]]), "Several sheets"),
    ],
    ids=range(6),
)
def test_a_list_that_cannot_be_used_is_refused_with_the_cause(monkeypatch, content, cause):
    monkeypatch.setattr(tables, "MAX_LIST_ROWS", 3)
    with pytest.raises(Refusal, match=cause):
        read_table(content)


def test_accents_that_had_to_be_guessed_come_with_a_warning():
    assert "“Ana Nú" in read_table(CLEAN.encode("cp1252")).warning
    assert read_table(CLEAN.encode()).warning == read_table(CLEAN.encode("utf-16")).warning == ""


def test_a_heading_inside_a_question_is_matched_and_what_is_no_option_is_pointed_out(check):
    checked = check("email,DOB,Which animal\na@example.org,1990-04-23,cat\nb@example.org,,Ferret")
    assert checked.people[0].prefill == {"born": "1990-04-23", "pet": "cat"}
    assert "“Ferret” are not among the options" in checked.warnings[0]
    assert check('"Roe, Quin" <quin@example.org>; ray@example.org').people[0].name == "Roe, Quin"
