"""Yes or no."""

import re

from django.utils.translation import gettext as _

from .outcomes import Unclear, Value
from .speech import COURTESY, HEDGES, NEGATIONS, takes_back
from .text import Glossary, Phrases, fold, words

# These answer the question when they open a sentence, whatever follows.
_OPENERS = Glossary(
    {
        True: "yes|yeah|yea|yep|yup|yah|oui|ouais|sim|ja|да|evet|نعم|हाँ|हां|はい|是的",
        False: "nope|nah|nein|нет|hayır|いいえ",
    }
)
# These count only in a clause that says nothing else: "right" is a yes, "right after launch" is not.
_ANSWERS = Glossary(
    {
        True: """
            y|ofc|sounds great|sounds fine|great|perfect|gladly|already do|already have|happy to|ya|ye|yas
            yeh|yse|aye|sure|sure thing|for sure|ok|okay|k|alright|all right|fine|right|correct|true|1
            affirmative|absolutely|definitely|certainly|of course|indeed|totally|exactly|agreed|agree
            you bet|go ahead|go for it|do it|sounds good|why not|no problem|no doubt|without a doubt|uh huh
            uh-huh|mhm|think so|believe so|guess so|we do|i do|we are|i am|we have|i have|we did|i did
            we will|i will|it is|it does|we can|i can|sure do|always|sí|claro|claro que sí|por supuesto|vale
            bien sûr|d'accord|klar|natürlich|jawohl|genau|doch|certo|com certeza|jazeker|tak|так|da|ano|igen
            kyllä|joo|ναι|конечно|ага|כן|أجل|ايوه|بله|जी|जी हाँ|haan|ji haan|iya|vâng|có|ใช่|是|对|對|好|好的
            可以|有|当然|ええ|うん|そうです|네|예|응|👍|✅|✔|✓|☑|👌|💯
        """,
        False: """
            n|no|nay|naw|false|0|negative|never|none|not|not yet|not really|not at all|no way|not anymore
            no longer|not now|absolutely not|definitely not|certainly not|of course not|afraid not|incorrect
            i'm afraid not|don't think so|think not|guess not|disagree|don't|do not|we don't|i don't
            we do not|i do not|we aren't|we are not|we're not|i'm not|i am not|haven't|we have not
            i have not|didn't|we did not|won't|we will not|isn't|it is not|it's not|doesn't|can't|don't have
            we do not have|uh-uh|i don't think so|we don't think so|we don't have|i don't have|we haven't
            i haven't|we didn't|not exactly|not quite|not right|not true|not correct|not currently
            not interested|nuh uh|claro que no|para nada|todavía no|aún no|non|pas encore|pas du tout|nö
            noch nicht|não|ainda não|nee|nej|nei|nie|ne|ei|nem|nu|όχι|ні|неа|конечно нет|לא|لا|كلا|نه|नहीं
            जी नहीं|nahi|tidak|không|ไม่|ไม่ใช่|不|不是|不对|不要|不行|否|没有|沒有|いや|아니요|아니오|아니|아뇨
            👎|❌|✖|✗|🚫
        """,
    }
)
_PADDING = Phrases("""
    i|we|it|it's|that|that's|is|one|any|very much|yet|for now|right now|at the moment|currently|already|hell
    heck|sir|a|actually|wait|mean|unfortunately|sadly|um|really
""")
_DOUBT = Phrases("""
    maybe|perhaps|possibly|probably|depends|sometimes|sort of|kind of|kinda|sorta|partly|partially|if|unless
    not no|not never|might|quizás|tal vez|depende|talvez|peut-être|vielleicht|jein|forse|может быть|возможно
    наверное|也许|たぶん
""")
_CLAUSES = re.compile(r"[,.;:!?/()]| - |\b(?:but|and|or|though|because)\b")


def read(text: str) -> Value | Unclear:
    folded = re.sub(r"([a-z])\1{2,}", r"\1", fold(text))
    folded = re.sub(r"\b(yes|no|yep|nope)(?:s|o|p|e)\b", r"\1", folded)
    if _DOUBT.occur_in(folded) or HEDGES.occur_in(folded):
        return Unclear("unsure", _("If you had to pick one, would it be yes or no?"))
    said: set[bool] = set()
    for clause in _CLAUSES.split(folded):
        if takes_back(clause) and (_is_padding(clause) or _read_clause(clause)):
            said.clear()
        said |= _read_clause(clause, opens=not said)
    if len(said) == 1:
        return Value(said.pop())
    if said:
        return Unclear("both", _("Which is closer, yes or no?"))
    return Unclear("not_yes_or_no", _("Is that a yes or a no?"))


def show(value: bool) -> str:
    return _("Yes") if value else _("No")


def _is_padding(folded: str) -> bool:
    return not words(_PADDING.remove(COURTESY.remove(folded)))


def _read_clause(clause: str, opens: bool = False) -> set[bool]:
    clause = clause.strip(" ¡¿\"'*")
    said = {answer for answer, _match in (*_OPENERS.find(clause), *_ANSWERS.find(clause))}
    if _is_padding(_OPENERS.remove(_ANSWERS.remove(clause))):
        return said
    clause = COURTESY.remove(clause)
    for answer, match in _OPENERS.find(clause):
        if match.start() == 0:
            return {answer, False} if words(clause[match.end() :])[:1] in (["no"], ["нет"]) else {answer}
    if opens and re.match(r"no (?:we|i|im|it|its|were|weve|ive|not|never|thats)\b", clause):
        return {False}
    if opens and clause.startswith("sure ") and not NEGATIONS.occur_in(clause):
        return {True}
    return set()
