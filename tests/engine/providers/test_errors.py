from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from chat.engine.providers.errors import from_event, from_response


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, None),
        ({"retry-after": "2.5"}, 2.5),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": "-1"}, 0),
        ({"retry-after": "Mon, 01 Jan 2001 00:00:00 GMT"}, 0),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
    ],
)
def test_retry_after_is_read_in_each_of_its_forms(headers, seconds):
    assert from_response(429, None, headers).retry_after == seconds


def test_a_date_to_retry_after_becomes_the_time_until_then():
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)

    assert from_response(429, None, {"retry-after": date}).retry_after == pytest.approx(3600, abs=120)


def test_the_page_of_a_proxy_is_shortened_and_made_fit_to_store():
    error = from_response(502, "<html>\x00" + "x" * 9000, {"request-id": "req_1"})

    assert error.kind == "busy"
    assert str(error).startswith("502: <html>\ufffd")
    assert str(error).endswith("(request req_1)")
    assert len(str(error)) < 600


@pytest.mark.parametrize(
    "error",
    [
        {"code": "credit_balance_exhausted"},
        {"code": "project_spend_limit_exceeded"},
        {"code": "organization_spend_limit_exceeded"},
        {"code": "organization_usage_limit_exceeded"},
        {"type": "insufficient_quota", "code": "a_new_one"},
    ],
)
def test_a_spent_quota_is_not_retried_as_busy(error):
    assert (from_response(429, error, {}).kind, from_event({"error": error}).kind) == ("billing", "billing")


def test_an_error_inside_a_list_is_read():
    assert str(from_response(400, [{"error": {"message": "No."}}], {})) == "400: No."
