import pytest

from chat.interview.models import MailRule, Recipient
from chat.interview.workspace.mail_rules import MAX_MAIL_RULES
from tests.interview.questions import KIND, NAME
from tests.support.talk import publish_journey

SETTINGS, RULE = "/manage/test/settings/", "/manage/test/settings/rule/"
FIELDS = {"do": "save", "addresses": "desk@example.org", "timing": "each", "hour": "8", "time_zone": "UTC"}


def row(subject="{kind}", value="Retail", was=None):
    parts = {"subject": subject, "was": was or subject, "operator": "=", "value": value}
    return {f"condition-0-{name}": text for name, text in parts.items()}


@pytest.fixture
def journey(transactional_db):
    return publish_journey(NAME, KIND).journey


def test_a_rule_is_saved_from_menus_and_marked_when_it_no_longer_fits(operator, journey):
    operator.post(RULE, **FIELDS | row())
    assert MailRule.objects.get().condition == "{kind} = 'Retail'"
    page = operator.get(SETTINGS).text
    assert "When “Kind” is Retail" in page and "no longer fits" not in page

    for questions in [[NAME], [NAME, {**KIND, "options": ["Agency", "Shop"]}]]:
        publish_journey(*questions)
        assert "no longer fits" in operator.get(SETTINGS).text


def test_changing_the_addresses_keeps_those_that_stay_and_removal_asks_first(operator, journey):
    operator.post(RULE, **FIELDS | {"addresses": "A@example.org, b@example.org a@example.org"})
    kept, path = Recipient.objects.get(address="a@example.org"), f"{RULE}?rule={MailRule.objects.get().pk}"
    operator.post(path, **FIELDS | {"addresses": "a@example.org"})
    operator.post(path, do="delete")
    assert Recipient.objects.get() == kept

    operator.post(path, do="delete", sure="yes")
    assert not MailRule.objects.exists() and "Removed a rule" in operator.get("/manage/test/activity/").text


def test_mistakes_are_named_and_nothing_is_saved(operator, journey):
    for fields, words in [
        ({"addresses": "nobody"}, "is not an email address"),
        ({"addresses": ";"}, "from 1 to 50"),
        ({"addresses": "a" * 250 + "@example.org"}, "up to 254"),
        ({"hour": "24"}, "valid choice"),
        ({"time_zone": "Mars/Base"}, "valid choice"),
        (row(value="Gone"), "does not have"),
        (row("{name}", ""), "Choose a test and a value"),
        (row(was="{name}"), "Choose a test and a value"),
        ({"condition": "{Company name} + 1"}, "{Company name} is text"),
        ({"condition": "1" * 20_001}, "20,000 characters"),
    ]:
        response = operator.post(RULE, **FIELDS | fields)
        assert response.status_code == 422 and words in response.text, words
    assert not MailRule.objects.exists()


def test_the_menus_turn_into_text_and_keep_the_other_fields(operator, journey):
    page = operator.post(RULE, **FIELDS | row() | {"do": "text condition", "addresses": "unfinished@"}).text
    assert "{Kind} = &#x27;Retail&#x27;" in page and "unfinished@" in page and "Nothing was saved" not in page


def test_a_journey_has_a_limited_number_of_rules(operator, journey):
    MailRule.objects.bulk_create(MailRule(journey=journey) for _ in range(MAX_MAIL_RULES))
    assert "up to 20 rules" in operator.post(RULE, **FIELDS).text
