import re

from tests.support.server import ROOT


def example(page, name):
    """The blocks of a page whose first line is a comment with that file's name, as one file."""
    blocks = re.findall(
        rf"```\w+\n(?:#|//|<!--) {re.escape(name)}.*?\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S
    )
    assert blocks, f"{page} has no {name}"
    return "\n".join(blocks)
