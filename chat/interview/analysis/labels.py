"""What staff can do to themes and tags. The caller checks the permission."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from chat.conversations import Conflict, NotFound, Refusal
from chat.interview.analysis.backlog import awaiting_split
from chat.interview.analysis.control import editing
from chat.interview.analysis.text import name_key, one_line
from chat.interview.models import Analysis, Evidence, Label
from chat.interview.models.analyses import MAX_LABEL_DESCRIPTION_LENGTH, MAX_LABEL_LENGTH

MAX_SUMMARY_TAGS = 30
MAX_THEMES = 50
MAX_PROPOSED_THEMES = 30  # Fewer, so that there is room left to split some.
MAX_THEME_PARTS = 6


def add_tag(analysis: Analysis, *, name: str, description: str) -> None:
    with editing(analysis) as locked:
        if locked.labels.count() >= MAX_SUMMARY_TAGS:
            raise Refusal(
                _("There can be up to %(limit)d tags. Delete one first.") % {"limit": MAX_SUMMARY_TAGS}
            )
        _save(Label(analysis=locked), name, description)


def rename(analysis: Analysis, label_id: int, *, name: str, description: str) -> None:
    with editing(analysis) as locked:
        _save(_find(locked, label_id), name, description)


def delete_tag(analysis: Analysis, label_id: int) -> None:
    with editing(analysis) as locked:
        _find(locked, label_id).delete()


def merge(analysis: Analysis, label_id: int, *, into: int) -> None:
    """Moves a theme's answers to another, and deletes it. Somebody who had both is counted once."""
    with editing(analysis) as locked:
        _refuse_during_a_split(locked)
        theme, target = _find(locked, label_id), _find(locked, into)
        if theme == target:
            raise Refusal(_("Choose another theme to merge it into."))
        # The model would otherwise propose the merged theme again, for the next answer that has it.
        had_it = Evidence.objects.filter(
            label__in=[theme, target], finding__in=theme.evidence.values("finding")
        )
        had_it.filter(merged_from="").update(merged_from=theme.name)
        theme.evidence.exclude(finding__in=target.evidence.values("finding")).update(label=target)
        theme.delete()


def split(analysis: Analysis, label_id: int, *, names: Sequence[str]) -> None:
    """Has the model sort a theme's answers into the named parts, or with none named, parts of its own."""
    if len(names) == 1 or len(names) > MAX_THEME_PARTS:
        raise Refusal(_("Name 2 to %(limit)d parts, or none.") % {"limit": MAX_THEME_PARTS})
    with editing(analysis) as locked:
        _refuse_during_a_split(locked)
        if not locked.is_on:
            raise Conflict(_("The AI has stopped reading these answers. Let it go on first."))
        if locked.labels.count() + max(len(names), 2) > MAX_THEMES:
            raise Refusal(
                _("A question can have up to %(limit)d themes. Merge some first.") % {"limit": MAX_THEMES}
            )
        theme = _find(locked, label_id)
        for name in names:
            _save(Label(analysis=locked, is_new_part=True), name, "")
        theme.evidence.update(awaits_split=True)
        theme.is_being_split = True
        theme.save()


@transaction.atomic
def finish_split(analysis_id: int) -> None:
    """Ends a split that has no answers left to sort. The old theme goes if none stayed in it."""
    for analysis in Analysis.objects.filter(pk=analysis_id).select_for_update(no_key=True):
        if not awaiting_split(analysis).exists():
            analysis.labels.filter(is_being_split=True, evidence=None).delete()
            analysis.labels.update(is_being_split=False, is_new_part=False)


def _find(analysis: Analysis, label_id: int) -> Label:
    if label := analysis.labels.filter(pk=label_id).first():
        return label
    raise NotFound(_("That has been merged or deleted."))


def _refuse_during_a_split(analysis: Analysis) -> None:
    if analysis.labels.filter(is_being_split=True).exists():
        raise Conflict(_("A theme is being split. Try again when that is done."))


def _save(label: Label, name: str, description: str) -> None:
    label.name, label.description, label.is_by_staff = one_line(name), one_line(description), True
    if not 0 < len(label.name) <= MAX_LABEL_LENGTH:
        raise Refusal(_("Give it a name of up to %(limit)d characters.") % {"limit": MAX_LABEL_LENGTH})
    if len(label.description) > MAX_LABEL_DESCRIPTION_LENGTH:
        raise Refusal(
            _("Describe it in up to %(limit)d characters.") % {"limit": MAX_LABEL_DESCRIPTION_LENGTH}
        )
    others = label.analysis.labels.exclude(pk=label.pk or 0)
    if any(name_key(other.name) == name_key(label.name) for other in others):
        raise Refusal(_("There is already one called “%(name)s”.") % {"name": label.name})
    label.save()
