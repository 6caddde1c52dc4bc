"""The builder's page: the outline, the chosen item's form and its preview."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _

from chat.conversations import Conflict, Refusal
from chat.interview.definitions.publishing import keep_pictures, spec_of, working_copy
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.base.registry import item_types
from chat.interview.workspace.builder import arranging, preview
from chat.interview.workspace.builder.draft import Draft, DraftNode, name_of_type
from chat.interview.workspace.builder.finishing import DraftCheck
from chat.interview.workspace.builder.form import ItemForm
from chat.interview.workspace.builder.saving import changing
from chat.interview.workspace.pages import POSTS, READS_AND_POSTS, Visit, journey_page

START = "-"  # In place of an item's name, for the journey's own fields.
_UNDO = "journey_undo"
_MOST_NAMED = 8


@journey_page("change_journey", READS_AND_POSTS)
def build(visit: Visit) -> HttpResponse:
    if visit.is_post:
        return _save(visit)
    draft, name = Draft(working_copy(visit.journey)), visit.request.GET.get("item", "")
    node = None if name == START else draft.by_name.get(name) or next(iter(draft.nodes), None)
    return visit.render("builder/page", **_context(visit, draft, node))


def _save(visit: Visit) -> HttpResponse:
    """Saves the form. A script is sent the parts of the page that follow from it."""
    request = visit.request
    name, action, is_scripted = (
        request.POST.get("item", ""),
        request.POST.get("do", ""),
        "HX-Request" in request.headers,
    )
    with changing(visit) as draft:
        node, version = _find(visit, draft, name), visit.journey.published
        place = spec_of(version).outline.at(node.name) if version and node else None
        form = ItemForm(request, draft, node, place.item if place else None)
        clashes = form.save(overwrites=action == "overwrite")
    node = next((one for one in draft.nodes if node and one.item is node.item), None)
    if request.FILES and node and node.loaded:
        keep_pictures(visit.journey, [node.loaded])
    context = _context(visit, draft, node)
    # Drawing the form again would lose what is being typed, or what clashed.
    context |= {"clashes": clashes, "redraws": bool(action) and not clashes}
    if is_scripted and not context["redraws"]:
        context["form"].seen = form.seen
    elif clashes:
        context["form"].keep(form, [control for control, _theirs in clashes])
    return visit.render(
        "builder/saved" if is_scripted else "builder/page", status=409 if clashes else 200, **context
    )


@journey_page("change_journey", POSTS)
def rearrange(visit: Visit) -> HttpResponse:
    data, query = visit.request.POST, {}
    try:
        with changing(visit) as draft:
            node = _find(visit, draft, data.get("item", START))
            users = [one.item for one in draft.dependents(node)] if node else []
            shown, undo = _carry_out(visit, draft, node)
    except Refusal as refusal:
        messages.error(visit.request, str(refusal))
        return visit.go_to("build", query=urlencode({"item": data.get("item", "")}))
    now = next((one for one in draft.nodes if one.item is shown), None)
    dependents = [one for one in draft.nodes if any(one.item is item for item in users)]
    if undo and node:
        visit.request.session[_UNDO] = {
            **undo,
            "journey": visit.journey.pk,
            "said": _undo_message(node, undo, dependents),
        }
        query["undo"] = "1"
    elif now and data.get("do") in ("up", "down", "move"):
        _warn_of_a_move(visit, draft, now, dependents)
    focus = {"focus": data.get("focus") or data.get("do", "")}
    return visit.go_to("build", query=urlencode({"item": now.name if now else START, **query, **focus}))


def _carry_out(visit: Visit, draft: Draft, node: DraftNode | None) -> tuple[Any, dict[str, Any] | None]:
    """Does what the button says. Returns the item to show, and what would undo it, if it loses anything."""
    data = visit.request.POST
    item_type = item_types().get(data.get("type", ""))
    match data.get("do"), node:
        case "add", _node if item_type:
            return arranging.add(draft, item_type, node), None
        case "undo", _node if visit.request.session.get(_UNDO, {}).get("journey") == visit.journey.pk:
            return arranging.undo(draft, visit.request.session.pop(_UNDO)), None
        case "duplicate", DraftNode() as chosen:
            return arranging.duplicate(draft, chosen), None
        case "up" | "down" as way, DraftNode() as chosen:
            return arranging.step(chosen, -1 if way == "up" else 1), None
        case "move", DraftNode() as chosen if target := draft.by_name.get(data.get("target", "")):
            return arranging.move(chosen, target, is_after=data.get("side") == "after"), None
        case "type", DraftNode() as chosen if item_type:
            return chosen.item, arranging.change_type(draft, chosen, item_type)
        case "delete", DraftNode() as chosen:
            index = draft.nodes.index(chosen)
            others = [
                *draft.nodes[:index][::-1],
                *(one for one in draft.nodes[index:] if not one.is_inside(chosen)),
            ]
            return (others[0].item if others else None), arranging.delete(chosen)
    raise Refusal(_("That cannot be done any more. This is the draft as it stands."))


def _undo_message(node: DraftNode, undo: dict[str, Any], dependents: list[DraftNode]) -> str:
    said = _("The type of “%(name)s” is changed.") if "replaces" in undo else _("“%(name)s” is deleted.")
    said %= {"name": node.label}
    if "replaces" in undo and undo["item"]["key"] != node.key:
        said += " " + _("Any answers so far stay in a column of their own.")
    if dependents:
        said += " " + _("These depend on it, so check them: %(names)s.") % {"names": _listed(dependents)}
    return said


def _warn_of_a_move(visit: Visit, draft: Draft, node: DraftNode, dependents: list[DraftNode]) -> None:
    words = {"name": node.label}
    if late := [one for one in draft.needs(node) if one.indexes > node.indexes and one.is_a_question]:
        warning = _("“%(name)s” now comes before what it depends on: %(names)s.")
        messages.warning(visit.request, warning % {**words, "names": _listed(late)})
    if early := [one for one in dependents if one.indexes < node.indexes]:
        warning = _("These depend on “%(name)s”, and now come before it: %(names)s.")
        messages.warning(visit.request, warning % {**words, "names": _listed(early)})
    elif dependents:
        note = _("These depend on “%(name)s”, so keep it before them: %(names)s.")
        messages.info(visit.request, note % {**words, "names": _listed(dependents)})


def _listed(nodes: list[DraftNode]) -> str:
    return ", ".join(f"“{one.label}”" for one in nodes[:_MOST_NAMED]) + (
        "…" if len(nodes) > _MOST_NAMED else ""
    )


def _find(visit: Visit, draft: Draft, name: str) -> DraftNode | None:
    """Returns the node, though a colleague has published it since the page was drawn."""
    node = draft.by_name.get(name) or draft.by_name.get(visit.journey.final_keys.get(name, ""))
    if node is None and name != START:
        raise Conflict(_("Somebody has deleted this item. Copy what you typed, and reload."))
    return node


def _context(visit: Visit, draft: Draft, node: DraftNode | None) -> dict[str, Any]:
    checked, form = DraftCheck(draft), ItemForm(visit.request, draft, node)
    types = sorted(item_types().values(), key=name_of_type)
    undo = visit.request.session.get(_UNDO) if "undo" in visit.request.GET else None
    return {
        "draft": draft,
        "node": node,
        "item_name": node.name if node else START,
        "form": form,
        "other_mistakes": form.mark(checked.mistakes.get(node, {})),
        "mistaken": checked.mistakes,
        "dependents": draft.dependents(node) if node else [],
        "question_types": [(one.name, name_of_type(one)) for one in types if issubclass(one, Question)],
        "other_types": [(one.name, name_of_type(one)) for one in types if not issubclass(one, Question)],
        "undo": undo["said"] if undo and undo["journey"] == visit.journey.pk else "",
        "preview": preview.card_of(node, form.context.names) if node else None,
    }
