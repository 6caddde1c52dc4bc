"""Short ways to write the parts of a survey, and to import one."""

import json

from chat.interview.definitions.importers.formats import read_form
from chat.interview.definitions.translations import as_file
from chat.interview.definitions.validation import as_document


def question(name, type="text", **settings):
    return {"type": type, "name": name, **settings}


def pages(*contents, **settings):
    return {"pages": [{"name": f"page{n}", "elements": one} for n, one in enumerate(contents, 1)], **settings}


def read(survey):
    return read_form(json.dumps(survey).encode())


def imported(*elements, **settings):
    """Returns the items by key, at any depth, and the losses as text."""
    spec, losses = read({"elements": elements, **settings})
    return {item["key"]: item for item in _items(as_file(as_document(spec)))}, [*map(str, losses)]


def _items(parent):
    for item in parent.get("questions", []):
        yield item
        yield from _items(item)
