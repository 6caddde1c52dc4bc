"""Announces that a new version has made earlier answers private."""

from typing import Any

from django.dispatch import Signal, receiver

from chat.interview.answers.privacy import private_as_of
from chat.interview.definitions.publishing import published, spec_of
from chat.interview.models import Interview, Version

# Sent inside the transaction, with the new `version` and the `interviews` of which more is now private.
made_private = Signal()


@receiver(published)
def _announce(version: Version, previous: Version | None, **details: Any) -> None:
    if previous is None or spec_of(version).outline.private <= spec_of(previous).outline.private:
        return
    earlier = version.journey.versions.exclude(pk=version.pk)
    affected = [one for one in earlier if private_as_of(one, version) != private_as_of(one, previous)]
    made_private.send(Version, version=version, interviews=Interview.objects.filter(version__in=affected))
