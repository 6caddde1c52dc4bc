"""Checks a journey as a whole, and names each mistake with its place."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext as _
from pydantic import ValidationError

from chat.ai import get_model
from chat.interview.definitions import format_1, limits, translations
from chat.interview.definitions.errors import FieldError, InvalidJourney
from chat.interview.definitions.logic import LogicCheck, location_of
from chat.interview.definitions.outline import Place
from chat.interview.definitions.schema import MAX_LANGUAGES, JourneySpec
from chat.interview.expressions.piping import has_braces, piped_in
from chat.interview.languages import name_of_language
from chat.interview.question_types.base.fields import tidy_prose
from chat.interview.question_types.group import Group
from chat.interview.question_types.money import Money


def check(document: Any, *, with_translations: bool = True) -> JourneySpec:
    """Returns the journey, in the oldest format that can hold it, or raises `InvalidJourney`."""
    if found := list(limits.excesses(document)):
        raise InvalidJourney(found)
    own = translations.flatten(document) if isinstance(document, dict) else document
    texts = translations.split(own)
    spec, found = _checked(own)
    if spec and not found:
        spec = _in_its_format(_with_languages(spec, texts))
        found = list(_in_translations(spec) if with_translations else ())
    if found or spec is None:
        raise InvalidJourney(found, own)
    return spec


def as_document(spec: JourneySpec) -> dict[str, Any]:
    """Returns the journey as a flat document, with its translations."""
    document = _without_translations(spec)
    translations.put_back(document, spec.translations)
    return document


def in_language(spec: JourneySpec, language: str) -> JourneySpec:
    """Returns the journey with that language's words, and its own where there are none."""
    return JourneySpec.model_validate(_translated(spec, language)) if language in spec.translations else spec


def _without_translations(spec: JourneySpec) -> dict[str, Any]:
    return {"format": spec.format, **spec.model_dump(mode="json", by_alias=True, exclude_defaults=True)}


def _translated(spec: JourneySpec, language: str) -> dict[str, Any]:
    document = _without_translations(spec)
    translations.translate(document, spec.translations[language])
    return document


def _checked(document: Any) -> tuple[JourneySpec | None, list[FieldError]]:
    try:
        spec = _in_its_format(JourneySpec.model_validate(document))
    except ValidationError as error:
        return None, [FieldError(problem["loc"], _in_plain_words(problem)) for problem in error.errors()]
    return spec, [*_in_settings(spec), *_in_items(spec), *LogicCheck(spec.outline).errors()]


def _with_languages(spec: JourneySpec, texts: translations.Translations) -> JourneySpec:
    others = [code for code in sorted(set(spec.languages)) if code not in ("", spec.language)]
    if len(others) >= MAX_LANGUAGES:
        problem = _("A journey can have up to %(limit)d languages.") % {"limit": MAX_LANGUAGES}
        raise InvalidJourney([FieldError(("languages",), problem)])
    # A field that is blank once it is tidied is left out, and so are its translations.
    kept = (
        {path + name for one, path in translations.objects_in(_without_translations(spec)) for name in one}
        if texts
        else set()
    )
    tidy = {
        code: {
            path: words
            for path, text in texts[code].items()
            if (words := tidy_prose(str(text))) and (path in kept or translations.may_be_bare(path))
        }
        for code in others
        if code in texts
    }
    return spec.replace(
        language=spec.language or ("en" if others else ""), languages=others, translations=tidy
    )


def _in_translations(spec: JourneySpec) -> Iterator[FieldError]:
    for code in spec.translations:
        for mistake in _checked(_translated(spec, code))[1]:
            words = {"language": name_of_language(code, "en"), "problem": mistake.problem}
            yield mistake._replace(problem=_("In %(language)s: %(problem)s") % words)


def _in_its_format(spec: JourneySpec) -> JourneySpec:
    has_pipes = has_braces(spec.greeting) or any(item.has_pipes for item in spec.questions)
    is_new = not format_1.fits(_without_translations(spec)) or (spec.pipes_answers and has_pipes)
    return spec.replace(format=2 if is_new else 1)


def _in_plain_words(problem: Mapping[str, Any]) -> str:
    match problem["type"], problem["loc"][-1:]:
        case "missing" | "string_too_short", _field:
            return _("This is required.")
        case "too_short", _field:
            return _("Add at least one.")
        case "too_long", _field:
            return _("There can be up to %(limit)s.") % {"limit": f"{problem['ctx']['max_length']:,}"}
        case "extra_forbidden", _field:
            return _("A journey file has no such key here. Check its spelling.")
        case "model_type", _field:
            return _("This should be an object, in braces.")
        case "string_pattern_mismatch", ("accent",):
            return _("Write a colour like #1b6b5c.")
        case "string_pattern_mismatch", ("slug",):
            return _("Use up to 50 letters, digits, - and _.")
        case "string_pattern_mismatch", _field:
            return _("Start with a letter, and use up to 64 letters, digits, - and _.")
    return str(problem["msg"]).removeprefix("Value error, ").rstrip(".") + "."


def _in_settings(spec: JourneySpec) -> Iterator[FieldError]:
    if spec.model:
        try:
            get_model(spec.model)
        except ImproperlyConfigured as error:
            yield FieldError(("model",), str(error))
    top = spec.outline.scope.places
    for index, key in enumerate(spec.hidden):
        if key in top or key in spec.hidden[:index]:
            yield FieldError(("hidden", index), _("Something else has the key “%(key)s”.") % {"key": key})
    for reference in piped_in(spec.greeting) if spec.pipes_answers else ():
        if reference.steps not in [(key,) for key in spec.hidden]:
            yield FieldError(("greeting",), _("%(name)s is not a hidden value.") % {"name": reference})
    for index, section in enumerate(spec.report.sections if spec.report else ()):
        place = ("report", "sections", index, "of")
        if section.of and section.kind != "split":
            yield FieldError(place, _("Only a split can divide an amount."))
        elif section.of and not (section.of in top and isinstance(top[section.of].item, Money)):
            yield FieldError(place, _("“%(key)s” is not a money question.") % {"key": section.of})


def _in_items(spec: JourneySpec) -> Iterator[FieldError]:
    for place in spec.outline.places:
        if place.scope.places[place.item.key] is not place:
            problem = _("An earlier question has the key “%(key)s”.") % {"key": place.item.key}
            yield FieldError(location_of(place, "key"), problem)
        yield from (FieldError(location_of(place, field), problem) for field, problem in place.item.errors())
    if sum(map(_size_at_the_start, spec.outline.top)) > limits.MAX_ITEMS:
        problem = _("With the fewest entries of each repeat, it has more than %(limit)s items.")
        yield FieldError(("questions",), problem % {"limit": f"{limits.MAX_ITEMS:,}"})


def _size_at_the_start(place: Place) -> int:
    entries = max(place.item.fewest, 1) if isinstance(place.item, Group) else 0
    return 1 + entries * sum(map(_size_at_the_start, place.children))
