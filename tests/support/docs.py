import re

from tests.support.server import ROOT


def blocks(page):
    """Each block of code on a page, as a file's name and its text. Commands have no name."""
    return re.findall(
        r"^```\w+\n(?:(?:#|//|<!--) ([\w/]+\.\w+).*?\n)?(.*?)```",
        (ROOT / "docs" / page).read_text(),
        re.S | re.M,
    )


def example(page, name):
    """The blocks of a page whose first line is a comment with that file's name, as one file."""
    found = [text for path, text in blocks(page) if path == name]
    assert found, f"{page} has no {name}"
    return "\n".join(found)
