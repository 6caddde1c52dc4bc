import re
from types import SimpleNamespace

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


def snippet(page, words):
    """The one block of a page that has those words, for a block that is not a file."""
    [found] = [text for _, text in blocks(page) if words in text]
    return found


def run(code, **given):
    """Runs an example, given the names that it takes from the code around it, and returns all its names."""
    given["__name__"] = "example"
    exec(code, given)
    return SimpleNamespace(**given)
