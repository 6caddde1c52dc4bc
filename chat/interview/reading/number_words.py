"""Rewrites number words as digits. Magnitudes stay words: "two hundred" becomes "2 hundred"."""

import re
from collections.abc import Callable
from functools import lru_cache

from .text import LETTER, Glossary, Phrases, words

MAGNITUDES = Glossary(
    {
        10: "十|십",
        12: "dozen|docena|douzaine|dutzend",
        100: "hundred|hundert|honderd|sau|सौ|百|백",
        10**3: """
            k|к|thousand|thou|grand|mil|mille|mila|tausend|tsd|duizend|tusen|tusind|tys|tysięcy|tysiące|tis
            tisíc|bin|ribu|rb|nghìn|ngàn|тыс|тысяч|тысячи|тысяча|тысячу|тис|тисяч|ألف|آلاف|الاف|هزار|אלף
            hazar|hazaar|हज़ार|हजार|千|천
        """,
        10**4: "万|萬|만",
        10**5: "lakh|lakhs|lac|lacs|लाख",
        10**6: """
            m|mm|mn|kk|mio|mln|mill|million|millions|millionen|millón|millones|milhão|milhões|milione
            milioni|miljoen|miljoner|milyon|milion|miliony|milionów|juta|jt|triệu|млн|миллион|миллиона
            миллионов|مليون|ملايين
        """,
        10**7: "cr|crore|crores|करोड़",
        10**8: "億|亿|억",
        10**9: "b|bn|billion|mrd|milliard|milliards|milliarde|milliarden|bilhão|bilhões|млрд|миллиард|مليار",
        10**12: "trillion|billón|billones|billionen|兆",
    }
)
_LANGUAGES = ("en", "es", "fr", "de", "pt", "it", "nl")
# Numbers in one language and everyday words in another, or articles: they need a magnitude or no company.
_FALSE_FRIENDS = Phrases("un|une|una|uno|um|uma|ein|een|once|due|sei|cent|sept|dos|otto|neuf|seize|mil")
_NEVER = Phrases("o|oh|cents|hundreds|thousands|millions|billions")
_ACCENTED = {"funf": "fünf", "fuenf": "fünf", "zwolf": "zwölf", "zwoelf": "zwölf", "eeen": "eeën"} | {
    "veintidos": "veintidós",
    "veintitres": "veintitrés",
    "veintiseis": "veintiséis",
}
# Languages that text2num lacks. Their numbers add up from left to right.
_ADDITIVE = Glossary(
    {
        0: "ноль|صفر",
        1: "один|одна|واحد|एक",
        2: "два|две|двух|اثنان|اثنين|दो",
        3: "три|трёх|ثلاثة|तीन",
        4: "четыре|أربعة|चार",
        5: "пять|пяти|خمسة|पांच|पाँच",
        6: "шесть|ستة|छह",
        7: "семь|سبعة|सात",
        8: "восемь|ثمانية|आठ",
        9: "девять|تسعة|नौ",
        10: "десять|десяти|عشرة|दस",
        11: "одиннадцать|ग्यारह",
        12: "двенадцать|اثنا عشر|बारह",
        13: "тринадцать",
        14: "четырнадцать",
        15: "пятнадцать|خمسة عشر|पंद्रह",
        16: "шестнадцать",
        17: "семнадцать",
        18: "восемнадцать",
        19: "девятнадцать",
        20: "двадцать|عشرون|عشرين|बीस",
        30: "тридцать|ثلاثون|तीस",
        40: "сорок|أربعون|चालीस",
        50: "пятьдесят|خمسون|خمسين|पचास",
        60: "шестьдесят",
        70: "семьдесят",
        80: "восемьдесят",
        90: "девяносто",
        100: "сто|مئة|مائة",
        200: "двести",
        300: "триста",
        400: "четыреста",
        500: "пятьсот",
        600: "шестьсот",
        700: "семьсот",
        800: "восемьсот",
        900: "девятьсот",
    }
)
_HAN_DIGITS = str.maketrans("〇零一二两兩三四五六七八九", "0012223456789")
# These syllables are common in other words, so they are digits only beside a magnitude.
_HANGUL = "일이삼사오육칠팔구"
_HANGUL_DIGIT = re.compile(rf"[{_HANGUL}](?=[십백천만억])|(?<=[십백])[{_HANGUL}](?=$|[ 명개원])")
# The 一 of "一个月" (a month) and the like is an article.
_HAN_ARTICLE = re.compile(r"(?<![十\d])一(?=[个個ヶか]月(?!后|後)|[下些般共起])")
# "五六千" is five or six thousand.
_HAN_RANGE = re.compile(
    r"(?<![〇零一二三四五六七八九])([一二两三四五六七八])([二两三四五六七八九])(?![〇零一二三四五六七八九年])"
)
_TOKEN = re.compile(rf"{LETTER}+")
_IDIOMS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\b(?:a )?quarter (?:of )?(?:a )?(?=mil)", "0.25 "),
    (r"\b(?:half an?|half|medio|meio|mezzo|(?:un )?demi|(?:eine )?halbe)[ -](?=mil|bil|dozen|grand)", "0.5 "),
    (r"\b(?:an?|1) (million|thousand|grand|dozen) and a half\b", r"1.5 \1"),
    (r"(?<=\d) and a half\b", ".5"),
    (r"(?<=\d) (?:point|komma|virgule|coma) (\d(?: ?\d){0,8})", lambda m: "." + m[1].replace(" ", "")),
    (r"\bполторы\b|\bполтора\b|\banderthalb\b", "1.5"),
    (r"\bполмиллиона\b", "0.5 млн"),
    (r"\beine (?=mil)", "1 "),
    (r"\b(?:thousnd|thosand|thousend|thousan|thousdand|thosuand|tousand)\b", "thousand"),
    (r"\b(?:millon|milllion|miilion)\b", "million"),
]


def with_digits(folded: str) -> str:
    text = _HANGUL_DIGIT.sub(lambda digit: str(_HANGUL.index(digit[0]) + 1), _HAN_ARTICLE.sub(" ", folded))
    text = _HAN_RANGE.sub(r"\1-\2", text)
    text = _add_up(text.translate(_HAN_DIGITS))
    # Beside digits, a foreign number word is nearly always some other word.
    languages = ("en",) if re.search(r"\d", text) else _LANGUAGES
    text = max((_rewrite(text, language) for language in languages), key=lambda result: result[1])[0]
    for pattern, replacement in _IDIOMS:
        text = re.sub(pattern, replacement, text)
    return text


def _add_up(text: str) -> str:
    result, position, total = "", 0, 0
    for value, match in _ADDITIVE.find(text):
        between = text[position : match.start()]
        if between == " " and total and total % 10 ** len(str(value)) == 0:
            result, total = result.removesuffix(str(total)), total + value
        else:
            result, total = result + between, value
        result, position = result + str(total), match.end()
    return result + text[position:]


def _rewrite(text: str, language: str) -> tuple[str, int]:
    """The text with one language's numbers as digits, and how many letters that explained."""
    tokens = list(_TOKEN.finditer(text))
    result, position, explained = "", 0, 0
    for index, token in enumerate(tokens):
        if token.start() < position or _value(token[0], language) is None or _is_magnitude(token[0]):
            continue
        end, value = token.end(), _value(token[0], language)
        for later in tokens[index + 1 : index + 6]:
            phrase = text[token.start() : later.end()]
            if _is_magnitude(later[0]) or re.search(r"[^a-z -]", phrase):
                break
            if _value(later[0], language) is not None and (longer := _value(phrase, language)) is not None:
                end, value = later.end(), longer
        if not _is_ordinary_word(text, token.start(), end):
            result += f"{text[position : token.start()]}{value}"
            position, explained = end, explained + end - token.start()
            # "twenty-five-thousand" is not a range.
            if text[end : end + 1] == "-" and MAGNITUDES.start(text[end + 1 :]):
                position += 1
    return result + text[position:], explained


def _is_magnitude(word: str) -> bool:
    return word in MAGNITUDES or word in _NEVER


def _is_ordinary_word(text: str, start: int, end: int) -> bool:
    word, after = text[start:end], text[end:].lstrip(" -")
    if MAGNITUDES.start(after) or words(text) == [word]:
        return False
    if word == "one":
        if re.search(r"\d.*\b(?:our|my|in|at) $", text[:start]):
            return True
        return (
            re.search(r"\b(?:this|that|the|no|which|good|tough|hard|last|first) $", text[:start]) is not None
        )
    return word in _FALSE_FRIENDS and not re.match(r"euro|dolar|peso|person|emplead|employe|dipendent", after)


@lru_cache(maxsize=4096)
def _value(phrase: str, language: str) -> int | None:
    from text_to_num import text2num  # type: ignore[import-untyped]

    if len(phrase) > 60:
        return None
    for plain, accented in _ACCENTED.items():
        phrase = phrase.replace(plain, accented)
    try:
        return int(text2num(phrase, language))
    except ValueError:
        return None
