"""Counts the requests that end in an exception, which leave no other trace in the database."""

import sys
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.signals import got_request_exception
from django.db import Error, InterfaceError, OperationalError
from django.dispatch import receiver

from chat.engine.access import rate_limits

TALLY = "server errors"


@receiver(got_request_exception)
def count(**_: Any) -> None:
    # In an outage, counting would make the person wait for the database a second time.
    is_outage = isinstance(sys.exception(), OperationalError | InterfaceError)
    if settings.JOURNEY_METRICS_TOKEN and not is_outage:
        with suppress(Error):
            rate_limits.tally(TALLY, timedelta(days=3650))
