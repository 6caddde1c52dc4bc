from django.http import HttpRequest

from chat.conf import setting


def absolute(request: HttpRequest, path: str) -> str:
    """Returns the address for a link that leaves this browser: by the site's public name, if it has one."""
    return str(setting("JOURNEY_URL") + path) if setting("JOURNEY_URL") else request.build_absolute_uri(path)
