import html
import re

import pytest
from django.contrib.auth.models import User
from django.template import RequestContext, Template
from django.test import RequestFactory

from chat import conversations
from chat.conversations import Conversation
from chat.engine.agents.agent import Context
from tests.web.views.people import Person, guest

pytestmark = pytest.mark.usefixtures("transactional_db", "desk")


def frames(person, source, **context):
    """Renders a host's template for that browser, and returns its frames' addresses."""
    request = RequestFactory().get("/orders/7/")
    request.user, request.META["CSRF_COOKIE"] = person.user, person.cookies["csrftoken"]
    page = Template("{% load chat %}" + source).render(RequestContext(request, context))
    return [html.unescape(url) for url in re.findall(r'<iframe[^>]* src="([^"]+)"', page)]


def sign_in(person):
    user = User.objects.create_user(f"user{User.objects.count()}", password="a password")
    person.post("/accounts/login/", username=user.username, password="a password")
    return user


def test_a_guest_starts_only_an_agent_that_admits_them_under_an_interviews_caps(desk, settings):
    settings.JOURNEY_STARTS_PER_HOUR = 1
    person = Person()
    assert "/login/" in person.post("/new/assistant/")["Location"]
    assert person.get(person.post("/new/desk/")["Location"]).status_code == 200
    assert person.post("/new/desk/").status_code == 429

    caps = desk.caps(Context(Conversation.objects.get(), desk))
    assert [cap.scope for cap in caps] == ["interview", "network", "public", "site"]


def test_an_agent_that_merely_lets_anyone_start_stays_closed_to_guests(desk):
    desk.admits_guests, desk.may_start = False, lambda user: True

    assert "/login/" in Person().post("/new/desk/")["Location"] and "Desk" not in Person().get("/").text


def test_a_link_lets_in_by_a_tap_and_not_by_a_fetch():
    chat, person = conversations.start("desk"), Person()
    assert "Open the chat" in person.get(chat.link()).text and person.get(chat.url).status_code == 404

    assert person.post(chat.link())["Location"] == chat.url and person.get(chat.url).status_code == 200
    assert "expired" in Person().post(chat.link(days=-1)).text
    assert Person().post(chat.link()[:-3] + "/").status_code == 404


def test_a_link_to_a_users_chat_asks_them_to_sign_in(member):
    chat, person = conversations.start("desk", member), guest()

    assert person.post(chat.link())["Location"] == f"/accounts/login/?next={chat.url}"
    assert person.get(chat.url).status_code == 404


def test_a_guest_who_signs_in_keeps_the_chat_and_a_later_browser_cannot_take_it():
    chat, first, second = conversations.start("desk"), Person(), Person()
    for person in (first, second):
        person.post(chat.link())
    sign_in(second)
    assert Conversation.objects.get().user is None

    user = sign_in(first)

    assert Person(user).get(chat.url).status_code == 200 and second.get(chat.url).status_code == 404


def test_signing_in_takes_no_interview_from_a_shared_browser(start_journey):
    person = guest()
    start_journey({"key": "a", "question": "A?"})
    person.post("/j/test/")
    sign_in(person)

    assert [*Conversation.objects.values_list("user", flat=True)] == [None, None]


def test_a_frame_lets_in_only_the_browser_that_was_shown_it_and_only_this_site_frames_it():
    chat, person = conversations.start("desk"), Person()
    [url] = frames(person, "{% chat chat %}", chat=chat)
    assert Person().get(url).status_code == 404

    page = person.client.get(url, follow=True)

    assert page.status_code == 200 and "frame-ancestors 'self'" in page["Content-Security-Policy"]
    assert (page["X-Frame-Options"], person.get(chat.url)["X-Frame-Options"]) == ("SAMEORIGIN", "DENY")


def test_two_frames_that_load_together_agree_on_the_cookie():
    person, twin = Person(), Person()
    twin.client.cookies["csrftoken"] = person.cookies["csrftoken"]
    one, two = frames(person, '{% chat "desk" %}{% chat "desk" mode="launcher" order=2 %}')
    person.get(one)
    twin.get(two)

    assert person.cookies["journey_guest"] == twin.cookies["journey_guest"]


def test_a_frame_for_an_agent_starts_nothing_until_asked_and_then_comes_back_to_that_chat():
    person = Person()
    seven, eight = frames(person, '{% chat "desk" order=7 %}{% chat "desk" order="8" %}')
    assert "Start" in person.get(seven).text and not Conversation.objects.exists()

    started = person.post(seven)["Location"]

    assert person.get(seven)["Location"] == started and "Start" in person.get(eight).text
    assert Conversation.objects.get().options == {"order": 7}


def test_a_frame_opens_no_users_chat_to_anyone_else(member, admin_user):
    chat, other = conversations.start("desk", member), User.objects.create(username="other")
    for person, words in [(Person(), "Sign in"), (Person(other), "does not exist")]:
        [url] = frames(person, "{% chat chat %}", chat=chat)
        assert words in person.client.get(url, follow=True).text


@pytest.mark.parametrize(
    ("tag", "cause"),
    [("missing", "name of an agent"), ('"desk" mode="popup"', "'panel' or"), ('"desk" ordre=7', "ordre")],
)
def test_a_slip_in_the_tag_is_named(tag, cause):
    with pytest.raises(Exception, match=cause):
        frames(Person(), f"{{% chat {tag} %}}")
