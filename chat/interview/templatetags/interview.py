from django import template
from django.db.models import QuerySet
from django.forms import BoundField

from chat.agents import render_markdown
from chat.interview.models import Journey

register = template.Library()
register.filter("markdown", render_markdown)


@register.simple_tag
def published_journeys() -> QuerySet[Journey]:
    return (
        Journey.objects.filter(listed=True, closed=False, personal_links_only=False)
        .exclude(published=None)
        .select_related("published")
        .order_by("created_at")
    )


@register.filter
def mistakes(field: BoundField) -> list[str]:
    """Of a field in the editor, or of an ordinary form."""
    return [*getattr(field.form, "mistakes", {}).get(field.name, ()), *map(str, field.errors)]
