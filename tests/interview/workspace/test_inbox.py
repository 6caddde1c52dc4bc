from copy import deepcopy

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.interview.models import Interview, Journey, Note, Tag, Triage
from chat.interview.respondent import commands
from chat.testing import ToolUse
from tests.interview.questions import KIND, NAME
from tests.interview.workspace import clinic
from tests.interview.workspace.conftest import member
from tests.support.sheets import ask
from tests.support.talk import publish_journey
from tests.web.views.people import signed_in

INBOX = "/manage/test/inbox/"


@pytest.fixture
def found(operator, ids):
    def found(person=operator, **query):
        return [ids.index(row["interview"].pk) for row in person.get(INBOX, **query).context["rows"]]

    return found


def test_search_and_filters_narrow_it(found, operator):
    cases = [
        ({}, [3, 2, 1, 0]),
        *(({"q": words}, [0]) for words in ["jose", "JOSÉ knee"]),
        ({"q": "aero"}, [1]),
        ({"q": "%"}, []),
        ({"status": "in_progress"}, [3]),
        ({"until": "2001-01-01"}, []),
        ({"picked": "hurts:Knee"}, [2, 0]),
        ({"where": ["hurts:is:Knee", "nps:gte:10"]}, [0]),
    ]
    conditions = {
        "name:has:zoe": [2],
        "name:lacks:o": [3],
        "age:lt:18": [1],
        "age:unanswered:": [3, 2],
        "born:gt:2000-01-01": [1],
        "hurts:is:Back": [0],
        "hurts:not:Back": [3, 2, 1],
        "risk:gte:18": [2, 0],
        "pills.dose:gt:10": [0],
        "(ending):is:unhappy": [1],
        "ward:has:WARD E": [2, 0],
    }
    for query, expected in [*cases, *(({"where": text}, rows) for text, rows in conditions.items())]:
        assert found(**query) == expected, query
    assert "Ærø &lt;b&gt;" in operator.get(INBOX).text


@pytest.mark.parametrize(
    "query", [{"where": "age:lt:many"}, {"where": "gone:is:a"}, {"where": "name:lt:1"}, {"since": "soon"}]
)
def test_a_filter_that_cannot_be_read_says_so_and_leaves_nothing(operator, ids, query):
    page = operator.get(INBOX, **query)
    assert page.context["rows"] == [] and 'role="alert"' in page.text
    assert operator.get("/manage/test/answers.csv", **query).status_code == 422


def test_it_sorts_by_any_column_and_next_and_previous_follow_that_order(found, operator, ids):
    orders = {
        "(started)": [0, 1, 2, 3],
        "": [3, 2, 1, 0],
        "age": [1, 0, 3, 2],
        "-age": [0, 1, 3, 2],
        "-risk": [0, 2, 1, 3],
        "name": [2, 1, 3, 0],
        "(status)": [2, 1, 0, 3],
    }
    for sort, expected in orders.items():
        assert found(sort=sort) == expected, sort
        for order, way in [(expected, {}), (expected[::-1], {"back": 1})]:
            steps = [operator.get(f"{INBOX}{ids[one]}/step/", sort=sort, **way).url for one in order]
            assert [url.partition("?")[0] for url in steps] == [
                *(f"{INBOX}{ids[one]}/" for one in order[1:]),
                INBOX,
            ], sort


def test_next_works_from_one_that_reading_took_out_of_the_filter(found, operator, ids):
    operator.get(f"{INBOX}{ids[2]}/", mark="new")
    assert found(mark="new") == [3, 1, 0]
    assert str(ids[1]) in operator.get(f"{INBOX}{ids[2]}/step/", mark="new").url
    assert str(ids[2]) in operator.get(f"{INBOX}{ids[1]}/step/", mark="new", back=1).url


def test_many_are_marked_assigned_and_tagged_at_once(found, operator, ids, journey):
    colleague = member(journey, "viewer")
    operator.post(f"{INBOX}act/?status=completed", all="on", mark="done")
    operator.post(f"{INBOX}act/", interview=ids[:2], do="assign", assignee=colleague.user.pk)
    operator.post(f"{INBOX}act/", interview=ids[2], do="assign", assignee=signed_in().user.pk)
    for name, chosen in [("Call back", ids[1:]), ("call  BACK", ids[:1])]:
        operator.post(f"{INBOX}act/", interview=chosen, do="tag", tag=name)
    operator.post(f"{INBOX}act/", interview=ids[3], untag="Call back")

    assert found(mark="done") == found(tag="Call back") == [2, 1, 0]
    assert (found(assignee=colleague.user.pk), found(assignee="nobody")) == ([1, 0], [3, 2])
    colleague.get(f"{INBOX}{ids[3]}/")
    assert found(mark="new") == [3]


def test_erasing_asks_first_takes_notes_and_tags_and_spares_one_that_came_since(operator, ids, journey):
    operator.post(f"{INBOX}{ids[0]}/", note="Rang them")
    operator.post(f"{INBOX}act/", interview=ids[0], do="tag", tag="Rang")
    asked = operator.post(f"{INBOX}act/", all="on", do="erase").context["fields"]
    late = clinic.interview("Late")
    operator.post(f"{INBOX}act/", do="erase", sure="yes", interview=[value for _, value in asked[1:]])
    assert [one.pk for one in Interview.objects.all()] == [late]
    assert (
        not (Note.objects.exists() or Tag.objects.exists())
        and journey.activity.filter(action="erased").count() == 4
    )


def test_columns_and_views_are_saved_for_their_user_alone(operator, journey):
    def headings(person, query=""):
        return [one.label for one in person.get(f"{INBOX}?{query}").context["headings"]]

    operator.post(f"{INBOX}views/", column=["risk", "name"])
    view = operator.post(f"{INBOX}views/?where=age:lt:18&sort=-age", name="Children", column=["age"]).url
    assert (headings(operator), headings(operator, view.partition("?")[2])) == (["Name", "Risk"], ["Age"])
    assert "Children" in operator.get(INBOX).text and operator.get(view).context["page"].paginator.count == 1
    other = member(journey, "viewer")
    assert len(headings(other)) == 6 and "Children" not in other.get(INBOX).text


def test_reworded_questions_and_renamed_options_stay_together(found, operator, ids):
    questions = deepcopy(clinic.QUESTIONS)
    questions[3] |= {"question": "Where?", "options": ["Back", {"value": "Knee", "label": "Knees"}]}
    clinic.publish(questions)
    ids.append(clinic.interview("New", age="1", born="skip", hurts="Knees"))
    assert found(where="hurts:is:Knee") == found(q="knees") == [4, 2, 0]
    rows = operator.get(INBOX, column="hurts").context["rows"]
    assert [row["cells"][0] for row in rows] == ["Knees", "", "Knees", "Lower Back", "Back, Knees"]
    assert "Hurts?" in operator.get(f"{INBOX}{ids[0]}/").text


def test_an_interview_has_the_wording_of_the_models_card(operator, claude, start_journey):
    talk = start_journey(KIND, NAME)
    claude.add(
        ToolUse("askUser", {"question": "And what is the shop called?", "fieldName": "name", "options": []})
    )
    talk.tap("Retail")
    assert operator.get(f"{INBOX}{talk.id}/").context["rows"][1]["asked"] == "And what is the shop called?"


def test_times_are_in_the_viewers_zone_and_name_it(operator, ids):
    Interview.objects.update(started_at="2027-01-04T23:30Z")
    assert "4 Jan 2027, 23:30 UTC" in operator.get(INBOX).text
    operator.client.cookies["journey_zone"] = "Asia/Tokyo"
    assert operator.get(INBOX, since="2027-01-05").text.count("5 Jan 2027, 08:30 JST<") == 4


def test_staff_correct_a_value_and_the_earlier_one_stays_beside_it(operator, ids):
    unclear = operator.post(f"{INBOX}{ids[0]}/", key="age", text="5 or 8")
    assert unclear.status_code == 422 and "5 or 8</textarea>" in unclear.text
    operator.post(f"{INBOX}{ids[0]}/", key="age", text="forty-two")
    assert "Before: <bdi>41" in operator.get(f"{INBOX}{ids[0]}/").text


def test_for_staff_the_transcript_needs_a_permission_of_its_own(start_journey):
    talk, journey = start_journey(NAME), Journey.objects.get()
    people = [
        signed_in("view_interview", is_staff=True),
        signed_in("view_interview", "view_conversation", is_staff=True),
        member(journey, "viewer"),
    ]
    assert ["Transcript" in person.get(f"{INBOX}{talk.id}/").text for person in people] == [False, True, True]


def test_one_that_was_read_unfinished_is_new_when_it_is_confirmed(operator, start_journey):
    talk = start_journey(NAME)
    operator.get(f"{INBOX}{talk.id}/")
    talk.say("Acme")
    commands.confirm(talk.visitor, talk.id, revision=1)
    assert Triage.objects.get().mark == "new"
    assert operator.get("/manage/").context["rows"][0][1] == {"started": 1, "completed": 1, "new": 1}


def test_staff_fill_one_in_with_no_model_and_it_outlives_their_account(transactional_db, claude):
    version = publish_journey(
        ask("age", "number", max=120), ask("cv", "file"), ask("agree", "consent"), consent="OK?"
    )
    editor = member(version.journey, "editor", first_name="Front desk")
    assert editor.post(f"{INBOX}fill/").status_code == 422
    address = editor.post(f"{INBOX}fill/", consent=version.consent_digest).url
    assert "120" in editor.post(address, key="age", text="200").context["problem"]
    for fields in [
        {"key": "age", "text": "41"},
        {"key": "cv", "skip": "on"},
        {"key": "agree", "selected": "I agree"},
    ]:
        editor.post(address, **fields)
    editor.post(address, revision=3)
    editor.user.delete()

    interview = Interview.objects.get()
    assert (interview.status, interview.entered_by, interview.conversation.runs.count()) == (
        "completed",
        "Front desk",
        0,
    )
    assert sorted(interview.answers.values_list("source", "state")) == [("staff", "answered")] * 2 + [
        ("staff", "unknown")
    ]


@pytest.mark.parametrize(
    "page",
    [
        "/manage/",
        INBOX,
        f"{INBOX}?sort=age&q=o",
        "/manage/test/findings/",
        "/manage/test/findings/?q=o",
        "/manage/test/activity/",
    ],
)
def test_more_interviews_make_no_more_queries(operator, ids, page):
    def queries():
        operator.get(page)
        with CaptureQueriesContext(connection) as captured:
            assert operator.get(page).status_code == 200
        return len(captured)

    operator.get(f"{INBOX}{ids[0]}/")
    few = queries()
    for name, given in clinic.PEOPLE.items():
        operator.post(f"{INBOX}act/", interview=clinic.interview(name, **given), do="tag", tag=name)
    assert queries() == few <= 30
