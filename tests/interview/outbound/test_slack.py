from datetime import timedelta

import pytest
from django.utils import timezone

from chat.interview.models import Delivery, Journey, Webhook
from chat.interview.outbound import slack as formatting
from chat.interview.outbound.webhooks import deliver, replay
from chat.interview.respondent import commands
from tests.interview.questions import NAME
from tests.support.jobs import queued, work_once
from tests.support.slack import SECRET, Slack, error_in
from tests.support.talk import publish_journey
from tests.web.views.people import signed_in

WEBHOOKS = "/manage/test/settings/webhooks/"


@pytest.fixture
def slack(settings):
    settings.JOURNEY_ALLOW_PRIVATE_WEBHOOKS, settings.JOURNEY_URL = True, "https://forms.example.org"
    with Slack() as server:
        yield server


@pytest.fixture
def complete(start_journey, slack):
    def complete(answer="Acme", **settings):
        talk = start_journey(NAME, **settings)
        Journey.objects.get().webhooks.create(url=slack.url, format="slack")
        talk.tap(text=answer)
        commands.confirm(talk.visitor, talk.id, revision=talk.conversation.interview.revision)
        work_once(talk.loop, deliver)
        return talk

    return complete


def test_what_people_wrote_stays_text_and_a_correction_is_named(complete, slack):
    talk = complete("<!channel> & <https://example.org|*win*>", title="<@U1> intake")
    commands.correct_as_staff(talk.id, key="name", text="Acme")
    work_once(talk.loop, deliver)

    first, second = slack.messages
    _heading, answer, link = (block["text"] for block in first["blocks"])
    assert answer == {
        "type": "plain_text",
        "text": "Company name\n&lt;!channel&gt; &amp; &lt;https://example.org|*win*&gt;",
        "emoji": False,
    }
    assert link["text"] == f"<https://forms.example.org/manage/test/inbox/{talk.id}/|Open it in the inbox>"
    assert (first["mrkdwn"], first["unfurl_links"], first["unfurl_media"]) == (False, False, False)
    assert (first["text"], second["text"]) == (
        "Completed: &lt;@U1&gt; intake",
        "Corrected: &lt;@U1&gt; intake",
    )


@pytest.mark.parametrize("answers", [["Age\n1"] * 300, ["Story\n" + "&😀" * 3000] * 30])
def test_a_long_interview_is_cut_to_fit_and_says_so(complete, slack, monkeypatch, answers):
    monkeypatch.setattr(formatting, "paragraphs_of", lambda *_, **__: answers)
    complete(title="&😀" * 100)

    [message] = slack.messages
    *texts, link = (block["text"]["text"] for block in message["blocks"][1:])
    assert len(texts) >= 10 and sum(map(len, texts)) <= 10_000 and "cut short" in link


def test_the_stand_in_refuses_what_slack_would():
    long = {"type": "header", "text": {"type": "plain_text", "text": "a" * 151}}
    assert [error_in({"text": "a", "blocks": [long]}), error_in({})] == ["invalid_blocks", "no_text"]


@pytest.mark.parametrize(
    ("reply", "is_on", "is_retried"),
    [
        ((404, "no_service"), False, False),
        ((400, "invalid_payload"), True, False),
        ((403, "<html>A proxy</html>"), True, True),
        ((500, "rollup_error"), True, True),
    ],
)
def test_an_error_is_retried_only_if_that_can_help(complete, slack, reply, is_on, is_retried):
    slack.replies.append(reply)
    complete()

    assert (Webhook.objects.get().active, bool(queued(deliver))) == (is_on, is_retried)
    assert (reply[1] in Delivery.objects.get().attempts.get().problem) == ("<" not in reply[1])


def test_it_waits_as_long_as_slack_asks(complete, slack):
    slack.replies.append((429, "rate_limited"))
    complete()
    assert queued(deliver)[0].scheduled_at > timezone.now() + timedelta(seconds=80)


def test_the_address_is_in_no_page_or_log(complete, slack, caplog):
    slack.replies += [b"Not HTTP\r\n\r\n", (410, "channel_is_archived")]
    talk = complete()
    replay(Delivery.objects.get().pk)
    work_once(talk.loop, deliver)
    owner = signed_in(is_staff=True, is_superuser=True)
    owner.post(WEBHOOKS, do="save", webhook=Webhook.objects.get().pk, url="", active="on")

    pages = "".join(
        owner.get(f"/manage/test/{page}/").text for page in ["settings", "deliveries", "activity"]
    )
    assert "malformed" in pages and "channel_is_archived" in pages and SECRET not in pages + caplog.text
    assert Webhook.objects.values_list("url", "active").get() == (slack.url, True)


def test_an_owner_adds_one_and_tests_it(transactional_db, slack):
    publish_journey(NAME)
    owner = signed_in(is_staff=True, is_superuser=True)
    owner.post(WEBHOOKS, url=slack.url, format="slack")
    owner.post(WEBHOOKS, do="test", webhook=Webhook.objects.get().pk)
    assert [message["text"] for message in slack.messages] == ["A test from Journey: A test"]
