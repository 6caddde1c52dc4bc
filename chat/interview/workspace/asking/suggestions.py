"""Questions to start with, made from the journey's own."""

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from chat.interview.workspace.asking.scope import Scope


def suggestions_for(scope: Scope) -> list[str]:
    fields = [field for field in scope.fields.values() if field.question and field.is_current]

    def labels(*charts: str) -> list[str]:
        return [Truncator(field.label).chars(80) for field in fields if field.chart in charts]

    choices = labels("bars")
    counted = labels("nps", "columns") + labels("histogram") + choices[1:]
    suggestions = [_("How many people finished, week by week?"), _("Where do people stop?")]
    if counted and choices:
        names = {"question": counted[0], "other": choices[0]}
        suggestions.append(_("Compare the answers to “%(question)s” by “%(other)s”") % names)
    elif counted or choices:
        suggestions.append(_("How did people answer “%(question)s”?") % {"question": (counted + choices)[0]})
    if labels("latest"):
        suggestions.append(_("What stands out in what people wrote lately?"))
    return suggestions
