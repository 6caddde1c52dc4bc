"""A report as a Markdown file."""

import re
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.models import Report

# Other programs will render the file, and may run raw HTML or fetch an image.
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|!(?=\[)")


def as_markdown(title: str, report: Report, *, is_stale: bool) -> str:
    blocks = [f"# {title}"]
    if is_stale:
        blocks.append("*" + _("An answer has changed since this was written.") + "*")
    for section in report.sections:
        blocks += [f"## {section['title']}", section["text"]]
        if "shares" in section:
            blocks.append(_table(section["shares"]))
    return _MARKUP.sub(lambda found: "&lt;" if found[0] == "<" else "&#33;", "\n\n".join(blocks)) + "\n"


def _table(shares: list[dict[str, Any]]) -> str:
    columns = {"label": "", "percent": "%", "amount": _("Amount"), "why": _("Why")}
    names = [name for name in columns if name in shares[0]]
    rows = [[columns[name] for name in names], ["---"] * len(names)]
    rows += [[" ".join(str(share[name]).split()).replace("|", "\\|") for name in names] for share in shares]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
