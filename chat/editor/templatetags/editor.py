from django import template
from django.utils.safestring import SafeString

from chat.editor import links
from chat.editor.models import Entry

register = template.Library()


@register.filter
def markdown_of(text: str, entry: Entry) -> SafeString:
    return links.render(text, is_public=entry.is_public)
