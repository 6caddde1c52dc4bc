"""Brings the catalogues in `chat/locale` up to date with the source, and compiles them.

They hold only what a respondent can see. The operator's and the developer's words stay in English.
"""

import ast
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import extract
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
LANGUAGES = ("ar", "de", "es", "fr", "pt")
Words = tuple[str | None, str | tuple[str, ...]]  # A context, and a message or its singular and plural.

# Anything new is taken to be the respondent's, until it is named here.
NOT_FOR_RESPONDENTS = [
    "chat/admin",
    "chat/ai",
    "chat/apps.py",
    "chat/assistant.py",
    "chat/checks.py",
    "chat/conversations",
    "chat/editor",
    "chat/engine/mail.py",
    "chat/engine/spending/alerts.py",
    "chat/interview/access",
    "chat/interview/admin.py",
    "chat/interview/analysis",
    "chat/interview/answers/simulation.py",
    "chat/interview/apps.py",
    "chat/interview/definitions",
    "chat/interview/evaluation",
    "chat/interview/expressions/checking.py",
    "chat/interview/expressions/syntax.py",
    "chat/interview/invitations/checking.py",
    "chat/interview/invitations/inviting.py",
    "chat/interview/invitations/sending.py",
    "chat/interview/invitations/tables.py",
    "chat/interview/journeys",
    "chat/interview/question_types/base/probe.py",
    "chat/interview/management",
    "chat/interview/models/inbox.py",
    "chat/interview/models/invitations.py",
    "chat/interview/models/journeys.py",
    "chat/interview/models/notifications.py",
    "chat/interview/models/people.py",
    "chat/interview/models/webhooks.py",
    "chat/interview/outbound",
    "chat/interview/respondent/api.py",
    "chat/interview/results.py",
    "chat/interview/templatetags/workspace.py",
    "chat/interview/workspace",
    "chat/management",
    "chat/testing",
    "chat/web/api",
    "chat/web/live/trace.py",
    "chat/web/views/staff.py",
    "templates/admin",
    "templates/chat/staff.html",
    "templates/chat/staff_list.html",
    "templates/chat/trace",
    "templates/editor",
    "templates/interview/workspace",
    "templates/journey",
]
_FOR_THE_BUILDER = {"captions", "verbose_name", "errors"}
_VALIDATORS = {"field_validator", "model_validator"}
_CALLS = {"_": 1, "gettext": 1, "gettext_lazy": 1, "ngettext": 2, "pgettext": 2, "pgettext_lazy": 2}


def respondents_words() -> dict[Words, list[str]]:
    """Returns each message with the files that have it."""
    found: dict[Words, list[str]] = {}
    for path in sorted([*ROOT.glob("chat/**/*.py"), *ROOT.glob("templates/**/*.*")]):
        name = path.relative_to(ROOT)
        if not any(map(name.is_relative_to, NOT_FOR_RESPONDENTS)):
            source = path.read_text("utf-8")
            for words in dict.fromkeys(
                _in_code(ast.parse(source)) if path.suffix == ".py" else _in_template(source)
            ):
                found.setdefault(words, []).append(name.as_posix())
    return found


def path_of(language: str) -> Path:
    return ROOT / "chat/locale" / language / "LC_MESSAGES/django.po"


def read(language: str) -> Catalog:
    return pofile.read_po(io.BytesIO(path_of(language).read_bytes()), language)


def compiled(catalogue: Catalog) -> bytes:
    file = io.BytesIO()
    mofile.write_mo(file, catalogue)
    return file.getvalue()


def forms_of(text: str | Sequence[str]) -> list[str]:
    """Returns a message's singular and plural forms, or just itself."""
    return [text] if isinstance(text, str) else list(text)


def main() -> None:
    template = Catalog()
    for (context, message), files in respondents_words().items():
        template.add(message, locations=[(name, 0) for name in files], context=context)
    for language in LANGUAGES:
        catalogue = read(language)
        catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
        with path_of(language).open("wb") as file:
            pofile.write_po(file, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
        path_of(language).with_suffix(".mo").write_bytes(compiled(read(language)))
        missing = sum(not all(forms_of(one.string or "")) for one in catalogue)
        print(f"{language}: {missing} of {len(catalogue)} are missing")


def _in_code(node: ast.AST) -> Iterator[Words]:
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) | ast.FunctionDef(name) if (
            name in _FOR_THE_BUILDER
        ):
            return
        case ast.FunctionDef(decorator_list=[ast.Call(ast.Name(name)), *_]) if name in _VALIDATORS:
            return
        case ast.Raise(ast.Call(ast.Name("ValueError"))):  # A mistake in a journey file.
            return
        case ast.Call(ast.Name(name), [ast.Constant(), *_] as arguments) if name in _CALLS:
            first, *rest = (ast.literal_eval(one) for one in arguments[: _CALLS[name]])
            yield (first, rest[0]) if name.startswith("p") else (None, (first, *rest) if rest else first)
    for child in ast.iter_child_nodes(node):
        yield from _in_code(child)


def _in_template(source: str) -> Iterator[Words]:
    code = "\n".join(line.strip() for line in templatize(source).splitlines())
    for _line, message, _comments, context in extract("python", io.BytesIO(code.encode())):
        yield context, message


if __name__ == "__main__":
    main()
