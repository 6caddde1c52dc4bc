"""Messages that, as a whole, decline to answer or say "I don't know"."""

import re

from .outcomes import NoValue
from .speech import COURTESY
from .text import Phrases, entries, fold, words

_PADDING = Phrases("""
    i|i'm|i'd|i'll|i've|we|we're|we'd|we'll|we've|am|are|would|will|let's|can|could|just|really|quite|too
    totally|entirely|exactly|absolutely|still|yet|for now|right now|at the moment|at this point
    at this stage|currently|this|that|it|it's|that's|one|question|on|about|ok|okay|all|at|to|be|yo|todavía
    aún|ainda|eu|ich|noch|das|es|je|encore|ancora|lo|ik|het|nog|я|пока|ещё|jeszcze|我|还|まだ|아직|잘
""")


def _core(folded: str) -> str:
    return " ".join(words(_PADDING.remove(COURTESY.remove(folded))))


def _cores(listing: str) -> frozenset[str]:
    return frozenset(_core(phrase) for phrase in entries(listing)) - {""}


_SKIPPED = _cores("""
    skip|skipped|skipping|pass|n/a|na|not applicable|doesn't apply|does not apply|not relevant|no comment
    rather not|rather not say|rather not answer|rather not share|rather not disclose|prefer not|no answer
    prefer not to say|prefer not to answer|prefer not to share|prefer not to disclose|don't want to say
    don't want to answer|don't want to share|leave blank|leave empty|move on|none of your business
    want to skip|like to skip|saltar|omitir|paso|prefiero no decirlo|prefiero no decir|prefiero no responder
    no aplica|passer|je passe|ignorer|je préfère ne pas répondre|je préfère ne pas dire
    je préfère ne pas le dire|sans objet|überspringen|keine angabe|k.a.|möchte ich nicht sagen|lieber nicht
    salta|saltare|preferisco non dirlo|preferisco non rispondere|pular|passo|prefiro não dizer|overslaan|nvt
    n.v.t.|prefiro não responder|não se aplica|zeg ik liever niet|pomiń|hoppa över|atla|geç|lewati
    пропустить|пропусти|пропуск|пропустити|تخطي|تخطى|छोड़ें|छोड़ो|跳过|跳過|不想说|スキップ|パス|건너뛰기|스킵
    패스
""")
_UNKNOWN = _cores("""
    dunno|donno|idk|dk|don't know|do not know|dont no|don't knw|no idea|have no idea|no clue|have no clue
    haven't a clue|not a clue|not sure|unsure|not certain|uncertain|unknown|not known|who knows|beats me
    hard to say|can't say|couldn't say|couldn't tell you|don't remember|can't remember|don't recall|forgot
    tbd|tbc|undecided|not decided|haven't decided|to be decided|to be determined|no sé|ni idea|no tengo idea
    no tengo ni idea|no estoy seguro|no estoy segura|no sabemos|je ne sais pas|sais pas|jsp|aucune idée
    pas sûr|je ne suis pas sûr|je ne suis pas sûre|weiß nicht|keine ahnung|nicht sicher|bin mir nicht sicher
    non so|boh|non saprei|nessuna idea|não sei|sei lá|não faço ideia|não tenho certeza|weet niet|geen idee
    nie wiem|vet inte|jag vet inte|ingen aning|ved ikke|vet ikke|en tiedä|nevím|bilmiyorum|emin değilim
    tidak tahu|không biết|δεν ξέρω|не знаю|не уверен|не уверена|без понятия|понятия не имею|لا أعرف|لا أعلم
    لا أدري|مش عارف|לא יודע|पता नहीं|मुझे नहीं पता|नहीं पता|pata nahi|不知道|不确定|不確定|不清楚|わからない
    わかりません|分からない|分かりません|未定|不明|몰라요|몰라|모르겠어요|모르겠습니다|모름|ไม่รู้
""")
_HAVE_NONE = _cores("""
    don't have|do not have|don't have any|do not have any|haven't got|haven't got any|have none|no tengo
    no tenemos|não tenho|não temos|haben wir nicht|habe keine|haben keine|wir haben keine|je n'en ai pas
    nous n'en avons pas|on n'en a pas|non abbiamo|non ce l'ho|у нас нет|у меня нет
""")
_NOTHING = _cores("""
    none|nothing|nil|nada|zilch|nobody|ninguno|ninguna|nenhum|nenhuma|rien|aucun|aucune|nichts|keine|keiner
    keins|niente|nessuno|niets|geen|ничего|нисколько|没有|沒有|なし|ありません|없음|없어요
""")
_NO = _cores("no|nope|nah|not|non|nein|não|nee|нет|لا|नहीं|いいえ|无")
_NOT_BUILT = _cores("working on it|coming soon|under construction|not live|not ready|not launched")
_NO_ADDRESS = re.compile(
    r"(?:no )?(?:no|(?:dont|do not) (?:have|use)|havent got|have no|no tengo|no tenemos|nao tenho|nao temos"
    r"|pas de|(?:wir haben )?keine|нет) (?:an? |any )?"
    r"(?:web ?site|webseite|site(?: web)?|sitio(?: web)?|(?:pagina )?web|homepage|url|domain|e ?mail|саита)"
    r"(?: address)?"
)


def read_no_value(
    text: str,
    *,
    may_be_a_name: bool = False,
    next_is_an_answer: bool = False,
    none_is_an_answer: bool = False,
    is_an_address: bool = False,
) -> NoValue | None:
    """Returns how the whole message declines to answer, if it does. The flags say what was asked for."""
    if len(text) > 120:
        return None
    folded = fold(text)
    if not words(folded):
        if "🤷" in folded or not folded.strip("?¿ "):
            return NoValue("unknown")
        return None if folded.strip("- ") else NoValue("skipped")
    # "Pass It On" is a name, though it is one of these words and some padding.
    if may_be_a_name and text.istitle() and " " in text and " " not in _core(folded):
        return None
    clauses = [core for clause in re.split(r"[,;!]|\. | - ", folded) if (core := _core(clause))]
    declining = [
        clause in _UNKNOWN
        or clause in _SKIPPED
        or (clause in _HAVE_NONE and not none_is_an_answer)
        or (clause == "next" and not next_is_an_answer)
        or (is_an_address and _has_no_address(clause))
        for clause in clauses
    ]
    if not declining or not all(declining):
        return None
    return NoValue("unknown" if _UNKNOWN.intersection(clauses) else "skipped")


def says_nothing(folded: str) -> bool:
    """Whether the whole message is "none" or "nothing yet"."""
    return _core(folded) in _NOTHING or words(folded) == ["no", "one"]


def says_no(folded: str) -> bool:
    """Whether the whole message is "no", "none" or "we don't have any"."""
    return says_nothing(folded) or _core(folded) in _NO | _HAVE_NONE


def _has_no_address(core: str) -> bool:
    return core in _NOTHING | _NO | _NOT_BUILT or _NO_ADDRESS.fullmatch(core) is not None
