import pytest
from django.utils import timezone

from chat.engine.errors import NotFound
from chat.interview.models import DeviceLink
from chat.interview.respondent.devices import commands
from tests.interview.questions import NAME
from tests.support.talk import new_guest


@pytest.fixture
def talk(start_journey):
    return start_journey(NAME)


def join(talk):
    guest, secret = new_guest(), commands.create_link(talk.visitor, talk.id)
    commands.redeem_link(guest, secret=secret)
    return guest, secret


def test_a_link_is_stored_hashed_and_lets_another_browser_in_until_it_expires(talk):
    phone, secret = join(talk)
    assert phone.owns(talk.conversation) and secret not in str(list(DeviceLink.objects.values()))
    DeviceLink.objects.update(expires_at=timezone.now())
    with pytest.raises(NotFound, match="expired"):
        commands.redeem_link(new_guest(), secret=secret)
    assert phone.owns(talk.conversation)


def test_revoking_shuts_out_those_who_used_a_link_but_never_the_first_browser(talk):
    phone, secret = join(talk)
    commands.redeem_link(talk.visitor, secret=secret)
    tablet, _ = join(talk)
    commands.revoke_links(phone, talk.id)
    assert [visitor.owns(talk.conversation) for visitor in (talk.visitor, phone, tablet)] == [
        True,
        True,
        False,
    ]
    with pytest.raises(NotFound):
        commands.redeem_link(tablet, secret=secret)
    commands.revoke_links(talk.visitor, talk.id)
    assert not phone.owns(talk.conversation)


def test_forgetting_ends_only_this_browsers_claim_and_keeps_the_answers(talk):
    talk.say("Acme")
    phone, _ = join(talk)
    commands.forget(talk.visitor, talk.id)
    assert (talk.visitor.owns(talk.conversation), phone.owns(talk.conversation)) == (False, True)
    assert talk.answers == {"name": "Acme"}
