"""Finds what a piece of work would change for visitors, by doing it and undoing it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.editor.models import Image, lock_site
from chat.editor.public_site import PublicSite, read_public_site

Key = TypeVar("Key", str, int)
Changes = Iterator[tuple[str, Any]]


def public_changes(work: Callable[[], object]) -> dict[str, Any]:
    """Returns a sentence for each change that visitors would see, with the content before and after it.

    Call it in a transaction. The site stays locked until that ends, so the work has the same effect if it is
    then done for good.
    """
    lock_site()  # Outside the savepoint, since rolling back would release it.
    before, began = read_public_site(), timezone.now()
    # Read now, since the work may delete an image.
    titles = dict(Image.objects.values_list("pk", "title"))
    with transaction.atomic():
        work()
        after = read_public_site()
        titles |= dict(Image.objects.values_list("pk", "title"))
        transaction.set_rollback(True)
    if after == before:
        return {}
    for entry in after.entries.values():
        # A post is dated when it is first published, and that moment differs between asking and running.
        if (date := entry.get("published_at")) and began <= date <= timezone.now():
            entry["published_at"] = "now"
    changes = [
        *_of_entries(before, after),
        *_of_images(before, after, titles),
        *_of_menu(before, after),
        *_of_links(before, after),
    ]
    # Two images can have the same title, and so the same sentence.
    return {sentence: [state for same, state in changes if same == sentence] for sentence, _state in changes}


def _differences(before: Mapping[Key, Any], after: Mapping[Key, Any]) -> Iterator[tuple[Key, Any, Any]]:
    for key in {**before, **after}:
        if before.get(key) != after.get(key):
            yield key, before.get(key), after.get(key)


def _of_entries(before: PublicSite, after: PublicSite) -> Changes:
    for address, old, new in _differences(before.entries, after.entries):
        if old is None:
            sentence = _("“%(title)s” appears at %(url)s.")
        elif new is None:
            sentence = _("“%(title)s” is no longer at %(url)s.")
        else:
            sentence = _("“%(title)s” changes at %(url)s.")
        yield sentence % {"title": (old or new)["title"], "url": address}, [address, old, new]


def _of_images(before: PublicSite, after: PublicSite, titles: Mapping[int, str]) -> Changes:
    for pk, old, new in _differences(before.images, after.images):
        if old is None:
            sentence = _("The image “%(title)s” becomes public, with the alt text “%(alt)s”.")
        elif new is None:
            sentence = _("The image “%(title)s” is no longer public.")
        else:
            sentence = _("The image “%(title)s” changes, and has the alt text “%(alt)s”.")
        yield sentence % {"title": titles[pk], "alt": (new or old)["alt"]}, [old, new]


def _of_menu(before: PublicSite, after: PublicSite) -> Changes:
    if before.menu == after.menu:
        return
    labels = [label for label, _address in after.menu]
    if not labels:
        sentence = _("The menu becomes empty.")
    elif labels == [label for label, _address in before.menu]:
        sentence = _("The menu keeps its labels, but leads to other addresses.")
    else:
        sentence = _("The menu becomes %(labels)s.") % {"labels": ", ".join(f"“{each}”" for each in labels)}
    yield sentence, [before.menu, after.menu]


def _of_links(before: PublicSite, after: PublicSite) -> Changes:
    for address, target in sorted(after.dead_links() - before.dead_links()):
        sentence = _("“%(title)s” links to %(url)s, where visitors will find nothing.")
        yield sentence % {"title": after.entries[address]["title"], "url": target}, [address, target]
