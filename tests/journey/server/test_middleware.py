import pytest


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/", "/admin/login/", "/no-such-page/"])
def test_pages_allow_no_inline_code_and_no_other_host(client, path):
    policy = client.get(path)["Content-Security-Policy"]
    sources = dict(directive.split(" ", 1) for directive in policy.split("; "))
    assert sources["default-src"] == "'self'"
    assert set(sources.values()) == {"'self'", "'none'"}
