from django import template
from django.db.models import QuerySet

from chat.interview.models import Journey
from chat.live.markdown import render

register = template.Library()
register.filter("markdown", render)


@register.simple_tag
def published_journeys() -> QuerySet[Journey]:
    return Journey.objects.exclude(published=None).select_related("published").order_by("created_at")
