"""Checks what the site's strict build does not: its navigation, and links into and out of it."""

import re

import pytest

from tests.support.server import ROOT


def test_the_navigation_has_every_page_once():
    listed = re.findall(r'"([\w/-]+\.md)"', (ROOT / "zensical.toml").read_text())

    assert sorted(listed) == sorted(
        str(page.relative_to(ROOT / "docs")) for page in ROOT.glob("docs/**/*.md")
    )


def test_no_page_links_to_a_file_that_the_site_lacks():
    for page in ROOT.glob("docs/**/*.md"):
        for path in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            target = (page.parent / path).resolve()
            assert target.is_file() and target.is_relative_to(ROOT / "docs"), (page.name, path)


@pytest.mark.parametrize("name", ["README.md", "CONTRIBUTING.md", "examples/shop/README.md"])
def test_every_link_leads_somewhere(name):
    page = ROOT / name
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
        ], anchor
