"""A signed-in user's list of chats."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from chat.engine.commands import chat_list
from chat.engine.errors import Refusal
from chat.web.views.refusals import shows_refusals
from chat.web.views.visitors import visitor_of


@require_safe
@never_cache
@login_required
def index(request: HttpRequest) -> HttpResponse:
    query, archived = request.GET.get("q", "").strip()[:200], "archived" in request.GET
    chats = chat_list.find_chats(request.user, query=query, archived=archived)
    page = Paginator(chats, 50).get_page(request.GET.get("page"))
    return render(request, "chat/chats.html", {"page": page, "query": query, "archived": archived})


@require_POST
@shows_refusals
def manage(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    visitor = visitor_of(request)
    match request.POST.get("do"):
        case "rename":
            chat_list.rename(visitor, conversation_id, title=request.POST.get("title", ""))
        case "archive":
            chat_list.set_archived(visitor, conversation_id, archived=True)
            return redirect("chat:chats")
        case "unarchive":
            chat_list.set_archived(visitor, conversation_id, archived=False)
        case "clear":
            chat_list.clear(visitor, conversation_id)
        case "delete":
            chat_list.delete(visitor, conversation_id)
            return redirect("chat:chats")
        case _unknown:
            raise Refusal(_("Choose rename, archive, unarchive, clear or delete."))
    return redirect("chat:conversation", conversation_id)
