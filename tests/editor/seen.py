from django.test import Client

from chat.editor.models import Image, Page, Post
from tests.web.views.people import database_state


def public_site():
    """All that an anonymous visitor can fetch."""
    rows = [*Page.objects.all(), *Post.objects.all(), *Image.objects.all()]
    paths = ["/site/", "/site/posts/", *(row.get_absolute_url() for row in rows)]
    responses = {path: Client().get(path) for path in paths}
    return {path: response.content for path, response in responses.items() if response.status_code == 200}


def site_tables():
    return {table: digest for table, digest in database_state().items() if table.startswith("editor_")}
