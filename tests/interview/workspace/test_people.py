import pytest
from django.test import Client
from django.utils import timezone

from chat.interview.models import Journey, Member, MemberInvitation, Triage
from chat.interview.results import find_results, may_read_results, read_result
from chat.interview.workspace.people.invitations import send_invitation
from chat.web.api.tokens import create_token
from tests.interview.questions import NAME
from tests.interview.workspace.conftest import member
from tests.support.jobs import work_once
from tests.support.talk import publish_journey
from tests.web.views.people import Person, signed_in

PEOPLE = "/manage/test/people/"


@pytest.fixture
def owner(transactional_db, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    return member(publish_journey(NAME).journey, "owner")


def invite(owner, role="editor"):
    return owner.post(PEOPLE, email="new@example.org", role=role).context["link"]


def test_with_no_mail_the_link_is_shown_and_works_once(owner):
    page = owner.post(PEOPLE, email="new@example.org", role="editor")
    link, colleague = page.context["link"], signed_in()
    assert "send them this link yourself" in page.text and Person().get(link).status_code == 200
    colleague.post(link)
    assert (
        Member.objects.get(user=colleague.user).role == "editor" and signed_in().post(link).status_code == 404
    )


@pytest.mark.parametrize("how", ["expired", "withdrawn", "replaced", "its sender has left"])
def test_an_invitation_stops_working(owner, how):
    link = invite(owner)
    match how:
        case "expired":
            MemberInvitation.objects.update(expires_at=timezone.now())
        case "withdrawn":
            owner.post(PEOPLE, withdraw=MemberInvitation.objects.get().pk)
        case "replaced":
            invite(owner)
        case _:
            Member.objects.all().delete()
    assert signed_in().post(link).status_code == 404


def test_a_mailed_link_is_shown_only_if_the_mail_fails(owner, mailbox, worker_loop):
    mailbox.refusals["new@example.org"] = ["550 No such user"]
    fields = {"email": "new@example.org", "role": "viewer", "by_link": "yes"}
    assert owner.post(PEOPLE, **fields).context["link"] == ""
    work_once(worker_loop, send_invitation)
    assert "550 No such user" in owner.get(PEOPLE).text and owner.post(PEOPLE, **fields).context["link"]
    assert "new@example.org" not in member(Journey.objects.get(), "editor").get("/manage/test/activity/").text


def test_a_journey_keeps_an_owner(owner):
    own = Member.objects.get().pk
    owner.post(invite(owner, "viewer"))
    owner.post(PEOPLE, member=own, role="viewer")
    owner.post(PEOPLE, member=own, remove="yes", sure="yes")
    assert Member.objects.get().role == "owner"


def test_somebody_who_leaves_loses_access_and_their_assignments(ids, journey):
    viewer = member(journey, "viewer")
    Triage.objects.create(interview_id=ids[0], assignee=viewer.user)
    viewer.post(PEOPLE, member=Member.objects.get().pk, remove="yes", sure="yes")
    assert (viewer.get(PEOPLE).status_code, Triage.objects.get().assignee) == (404, None)


def test_the_api_and_the_editors_tools_keep_to_a_users_journeys(ids, journey):
    viewer, neighbour = (
        member(journey, "viewer").user,
        member(publish_journey(NAME, slug="other").journey, "owner").user,
    )

    def seen_by(user):
        api = Client(headers={"Authorization": f"Bearer {create_token(user)}"})
        slugs = [one["slug"] for one in api.get("/api/journeys").json()["results"]]
        statuses = [
            api.get(path).status_code
            for path in ["/api/journeys/test/interviews", f"/api/interviews/{ids[0]}"]
        ]
        return slugs, statuses, len(find_results(user=user)), bool(read_result(ids[0], user=user))

    assert seen_by(viewer) == (["test"], [200, 200], 3, True)
    assert seen_by(neighbour) == (["other"], [404, 404], 0, False)
    assert may_read_results(viewer) and not may_read_results(signed_in(is_staff=True).user)
    assert {one.what for one in journey.activity.all()} == {
        "Interviews, through the API.",
        "Through the API.",
        "Through an agent.",
    }


def test_the_log_says_who_did_what_and_holds_no_answer(operator, ids, journey):
    inbox = "/manage/test/inbox/"
    for _ in range(2):
        operator.get(f"{inbox}{ids[0]}/")
    operator.get("/manage/test/answers.csv", q="José")
    operator.post(f"{inbox}{ids[0]}/", key="name", text="Josefa")
    operator.post(f"{inbox}act/", do="erase", interview=ids[0], sure="yes")

    page = operator.get("/manage/test/activity/")
    assert [one.action for one in page.context["page"]] == ["erased", "changed", "exported", "viewed"]
    assert operator.user.username in page.text and "Jos" not in page.text
    assert not member(journey, "editor").get("/manage/test/activity/").context["page"]
