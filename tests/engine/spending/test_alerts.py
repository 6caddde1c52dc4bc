import pytest

from chat.engine.spending.alerts import send_alert, tell_staff_once
from chat.engine.spending.caps import caps_for_user
from tests.support.jobs import queued, work_once
from tests.web.views.people import signed_in


@pytest.fixture
def admin(transactional_db):
    for name in ("ann", "bo"):
        signed_in(is_staff=True, is_superuser=True, email=f"{name}@example.org")
    return signed_in(is_staff=True, is_superuser=True, email="cy@example.org")


def test_each_address_is_retried_or_given_up_by_its_own_reply(admin, mailbox, worker_loop):
    mailbox.refusals = {"ann@example.org": ["451 Try later"], "bo@example.org": ["550 No such user"]}
    tell_staff_once(caps_for_user(admin.user)[0])

    work_once(worker_loop, send_alert)
    assert "ann@example.org was not sent: 451 Try later" in admin.get("/admin/").text
    work_once(worker_loop, send_alert)

    page = admin.get("/admin/").text
    assert (mailbox.addresses, queued(send_alert)) == (["cy@example.org", "ann@example.org"], [])
    assert "bo@example.org was not sent: 550 No such user" in page and "Try later" not in page


def test_an_alert_is_not_retried_for_ever(admin, mailbox, worker_loop):
    mailbox.refusals = {"ann@example.org": ["451 Try later"] * 20}
    tell_staff_once(caps_for_user(admin.user)[0])
    while queued(send_alert):
        work_once(worker_loop, send_alert)

    assert mailbox.addresses == ["bo@example.org", "cy@example.org"]


def test_a_job_from_the_first_release_mails_every_superuser(admin, mailbox, worker_loop):
    send_alert.defer(text="The site has reached its cap.")
    while queued(send_alert):
        work_once(worker_loop, send_alert)

    assert mailbox.addresses == ["ann@example.org", "bo@example.org", "cy@example.org"]
