from datetime import timedelta

import pytest
from django.utils import timezone

from chat.interview.definitions.errors import InvalidJourney
from chat.interview.models import Interview, Journey, PersonalLink
from chat.interview.respondent import admission, theme
from tests.interview.questions import BUDGET, KIND, NAME
from tests.support.talk import publish_journey
from tests.web.views.people import guest, signed_in

pytestmark = pytest.mark.django_db


def personal_link(prefill=None, **options):
    options.setdefault("expires_at", None)
    secret = admission.create_link(Journey.objects.get(), label="A client", prefill=prefill or {}, **options)
    return f"/j/test/for/{secret}/"


def test_nothing_starts_without_consent():
    earlier = publish_journey(NAME, consent="I agree to less.")
    version = publish_journey(NAME, consent="I agree to <this>.")
    assert guest().post("/j/test/", consent=earlier.consent_digest).status_code == 422
    assert "I agree to &lt;this&gt;." in guest().get("/j/test/").text
    refused = guest().post("/j/test/")
    assert (refused.status_code, Interview.objects.count()) == (422, 0) and "tick the box" in refused.text
    assert guest().post("/j/test/", consent=version.consent_digest).status_code == 302


def test_the_start_page_says_who_asks_and_where_the_answers_go(claude):
    publish_journey(NAME, name="Harbour Clinic")
    assert "An AI asks the questions. Your answers go to Harbour Clinic" in guest().get("/j/test/").text


def test_utm_parameters_are_kept_and_others_are_not():
    publish_journey(NAME)
    guest().post("/j/test/?UTM_Source=news%00&utm_term=&name=Acme")
    assert Interview.objects.get().utm == {"utm_source": "news\ufffd"}


def test_a_closed_journey_admits_nobody_new_but_can_be_resumed():
    publish_journey(NAME)
    early = guest()
    address = early.post("/j/test/").url
    Journey.objects.update(closed=True)
    assert "has closed" in guest().post("/j/test/").text
    assert address in early.get("/j/test/").text and Interview.objects.count() == 1


def test_a_journey_can_require_sign_in():
    publish_journey(NAME)
    Journey.objects.update(requires_sign_in=True)
    assert guest().post("/j/test/").url.startswith("/accounts/login/")
    assert guest().post(personal_link()).url.startswith("/accounts/login/")
    member = signed_in()
    member.post("/j/test/")
    assert Interview.objects.get().conversation.user == member.user


def test_a_personal_link_prefills_and_always_opens_the_same_interview():
    publish_journey(NAME, BUDGET, KIND)
    Journey.objects.update(personal_links_only=True)
    assert guest().post("/j/test/").status_code == 403
    link, phone = personal_link({"name": "Acme", "budget": "$2k"}), guest()
    assert "Acme" not in phone.get(link).text and not Interview.objects.exists()

    address = guest().post(link).url
    interview = Interview.objects.get()
    assert (interview.open_key, {answer.source for answer in interview.answers.all()}) == (
        "kind",
        {"prefilled"},
    )
    assert phone.post(link).url == address and "$2,000" in phone.get(address).text
    assert link.split("/")[-2] not in str(list(PersonalLink.objects.values()))


def test_a_link_that_was_used_with_an_account_opens_for_nobody_else():
    publish_journey(NAME)
    link = personal_link()
    signed_in().post(link)
    assert guest().post(link).status_code == 403


def test_a_link_that_fills_everything_opens_on_the_review():
    publish_journey(NAME)
    person = guest()
    assert "Confirm" in person.get(person.post(personal_link({"name": "Acme"})).url).text


def test_an_expired_link_says_so():
    publish_journey(NAME)
    response = guest().post(personal_link(expires_at=timezone.now() - timedelta(seconds=1)))
    assert response.status_code == 404 and "expired" in response.text


def test_an_unclear_prefill_is_named():
    publish_journey(BUDGET)
    with pytest.raises(InvalidJourney, match="budget: "):
        personal_link({"budget": "plenty"})


@pytest.mark.parametrize("accent", ["#ffff00", "#000000", "#ffffff", "#1b6b5c"])
def test_any_accent_is_made_readable_in_both_schemes(accent):
    light, dark = theme.stylesheet(accent).split("light-dark(")[1].split(")")[0].split(", ")
    assert (
        min(
            theme.contrast(light, "#ffffff"), theme.contrast(dark, "#202322"), theme.contrast(dark, "#111111")
        )
        >= 4.5
    )


def test_withdrawing_a_link_shuts_out_whoever_used_it():
    journey, person = publish_journey(NAME).journey, guest()
    address = person.post(personal_link()).url
    admission.withdraw_link(journey, PersonalLink.objects.get().pk)
    assert (person.get(address).status_code, Interview.objects.count()) == (404, 1)


def test_a_prefill_waits_for_its_question_to_apply():
    publish_journey(KIND, {**BUDGET, "when": {"key": "kind"}})
    guest().post(personal_link({"budget": "$2k"}))
    assert Interview.objects.get().answers.get().key == "budget"


def test_a_personal_link_cannot_fill_in_an_answer_that_fails_its_check():
    age = {
        "key": "age",
        "type": "number",
        "question": "Age?",
        "check": "{age} > 17",
        "message": "Adults only.",
    }
    publish_journey(age, format=2)

    with pytest.raises(InvalidJourney, match="Adults only"):
        personal_link({"age": "9"})
