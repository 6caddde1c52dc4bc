import pytest
from django.contrib.auth.models import User

from chat.interview.workspace.people.invitations import invite
from journey.accounts.passwords import send_reset
from tests.interview.questions import NAME
from tests.interview.workspace.conftest import member
from tests.support.jobs import work_once
from tests.support.talk import publish_journey
from tests.web.views.people import PASSWORD, Person, signed_in

pytestmark = pytest.mark.usefixtures("transactional_db")
NEW = dict.fromkeys(["new_password1", "new_password2"], "a long pass phrase")


def test_a_reset_link_is_mailed_works_once_and_signs_other_browsers_out(mailbox, worker_loop):
    earlier, person = signed_in(email="ana@example.org"), Person()
    replies = [
        person.post("/accounts/reset/", email=address).url
        for address in ["ANA@example.org", "no@example.org"]
    ]
    work_once(worker_loop, send_reset)
    [(addresses, email)] = mailbox.received
    [link] = [word for word in email.get_content().split() if word.startswith("http")]
    assert (addresses, replies[0]) == (["ana@example.org"], replies[1])

    assert person.post(person.get(link).url, **NEW).url == "/manage/"
    assert "has expired" in Person().get(link).text and earlier.get("/manage/").status_code == 302


def test_resets_are_limited_and_with_no_mail_the_page_says_what_to_do(settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    assert "Ask one of its admins" in Person().get("/accounts/reset/").text
    assert [Person().post("/accounts/reset/", email="a@example.org").status_code for _ in range(4)][2:] == [
        302,
        429,
    ]


def test_a_password_or_an_address_changes_only_with_the_password():
    person = signed_in()
    for password, is_changed in [("wrong", False), (PASSWORD, True)]:
        person.post("/accounts/", email="new@example.org", password=password)
        person.post("/accounts/password/", old_password=password, **NEW)
        user = User.objects.get()
        assert (bool(user.email), user.check_password(NEW["new_password1"])) == (is_changed, is_changed)


def test_an_invited_colleague_signs_in_by_address_and_no_account_is_taken_over():
    journey = publish_journey(NAME).journey
    owner = member(journey, "owner", email="owner@example.org").user
    taken, fresh = (
        invite(owner, journey, email=one, role="viewer")[1] for one in ["OWNER@example.org", "Bo@example.org"]
    )
    assert "Please sign in" in Person().post(f"/accounts/new/{taken}/", name="Me", **NEW).text
    Person().post(f"/accounts/new/{fresh}/", name="Bo", **NEW)

    assert (
        Person().post("/accounts/login/", username="BO@example.org", password=NEW["new_password1"]).url
        == "/manage/"
    )
    assert not User.objects.get(first_name="Bo").is_staff
