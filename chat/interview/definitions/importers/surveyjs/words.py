"""Writes a survey's words into the journey: in each language, with HTML as Markdown, and with pipes."""

import re
from collections.abc import Callable
from html import unescape
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.surveyjs.source import Source, as_string
from chat.interview.definitions.importers.surveyjs.survey import Style, Wording
from chat.interview.definitions.schema import MAX_LANGUAGES
from chat.interview.expressions.piping import escape_braces
from chat.interview.languages import as_code

Pipe = Callable[[str], str]  # From a name in braces to what stands for it.

_STANDARD_CODES = {"gr": "el", "ua": "uk", "rs": "sr", "tel": "te", "mm": "my", "cz": "cs"}
_TAG = re.compile(r"<(?:/?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>|!--)", re.IGNORECASE)
_PIPE = re.compile(r"\{\s?([^\W\d][^{}:;<>\n]{0,200}|\d[\w.-]{0,60})\}")
# While HTML is converted, a pipe is a number between two private-use characters.
_HELD = re.compile("\ue000(\\d+)\ue001")
_MEDIA = ["img", "iframe", "video", "audio", "svg", "script", "object", "embed", "canvas", "input", "button"]


class Words:
    def __init__(self, survey: Source) -> None:
        self.survey = survey
        self.main = _code(survey.text("locale")) or "en"
        self.languages = {self.main}

    def write(self, wording: Wording, source: Source, pipe: Pipe) -> None:
        parts = [self._by_language(part, source, wording.field) for part in wording.parts]
        for code in dict.fromkeys([self.main, *(code for part in parts for code in part)]):
            texts = [
                _converted(part.get(code, part[self.main]), wording.style, source, pipe) for part in parts
            ]
            text = ("\n\n" if wording.style == "markdown" else " – ").join(filter(None, texts))
            name = wording.field if code == self.main else f"{wording.field}@{code}"
            if len(text) > wording.limit:
                self._overflow(wording, name, text, source)
            if text:
                wording.holder[name] = shorten(text, wording.limit)

    def _overflow(self, wording: Wording, name: str, text: str, source: Source) -> None:
        """Finds room for words that are too long for their field.

        A long option runs on into its description, and a long question is given whole in its help.
        """
        holder = wording.holder
        if wording.field == "label" and "key" not in holder and len(text) <= 500 and "{" not in text:
            holder[name.replace("label", "description")] = text
        elif wording.field == "question" and len(text) + len(holder.get("help", "")) < 9000:
            help_name = name.replace("question", "help")
            holder[help_name] = f"{text}\n\n{holder.get(help_name, '')}".strip()
        elif wording.field != "label" or "key" not in holder:
            source.lose(_("Words past %(limit)s characters are cut.") % {"limit": f"{wording.limit:,}"})

    def _by_language(self, words: Any, source: Source, field: str) -> dict[str, str]:
        given = words if isinstance(words, dict) else {"default": words}
        if any(isinstance(text, dict | list) for text in given.values()):
            raise source.wrong(field, _("text, or text by language"))
        texts = {code.strip().lower(): as_string(text) for code, text in given.items() if as_string(text)}
        default, found = texts.pop("default", ""), {}
        # In a survey that is shown in another language, the default words are SurveyJS's own: English.
        if default and self.main in map(_code, texts):
            texts.setdefault("en", default)
        for locale, text in texts.items():
            if (code := _code(locale)) and len(self.languages | {code}) <= MAX_LANGUAGES:
                self.languages.add(code)
                found[code] = text
            else:
                self.survey.lose(_("The translation “%(code)s” is left out.") % {"code": locale[:20]})
        return {self.main: default or next(iter(texts.values()), ""), **found}


def has_link(words: Any) -> bool:
    return re.search(r"<a\s", str(words), re.IGNORECASE) is not None


def _code(locale: str) -> str:
    return as_code(_STANDARD_CODES.get(locale.lower(), locale))


def _converted(text: str, style: Style, source: Source, pipe: Pipe) -> str:
    names: list[str] = []

    def hold(found: re.Match[str]) -> str:
        names.append(found[1].strip())
        return f"\ue000{len(names) - 1}\ue001"

    text = _PIPE.sub(hold, text.replace("\ue000", ""))
    if style != "address":
        text = _from_html(text, style, source) if _TAG.search(text) else unescape(text)
    text = text.strip() if style == "markdown" else " ".join(text.split())

    def release(found: re.Match[str]) -> str:
        is_known = style != "plain" and len(found[1]) < 9 and int(found[1]) < len(names)
        return pipe(names[int(found[1])]) if is_known else "…"

    return _HELD.sub(release, text if style == "plain" else escape_braces(text))


def _from_html(text: str, style: Style, source: Source) -> str:
    from bs4 import BeautifulSoup  # Only an import needs these.
    from markdownify import MarkdownConverter

    soup = BeautifulSoup(text.replace("<![", "&lt;!["), "html.parser")
    for tag in soup.find_all([*_MEDIA, "style"]):
        if tag.name in _MEDIA:
            source.lose(_("The <%(tag)s> in its HTML is left out.") % {"tag": tag.name})
        tag.extract()
    if style == "markdown":
        converter = MarkdownConverter(heading_style="atx", bullets="-", table_infer_header=True)
        return re.sub(r"\n(?:[ \t]*\n)+", "\n\n", converter.convert_soup(soup))
    for tag in soup.find_all(["br", "p", "div", "li", "td", "h1", "h2", "h3", "h4", "h5", "h6"]):
        tag.insert_before(" ")
        tag.insert_after(" ")
    return soup.get_text()
