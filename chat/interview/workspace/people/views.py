"""The list of a journey's people, the page that an invitation opens, and the log."""

from contextlib import suppress
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chat.background import can_send_mail
from chat.interview.access.activity import Action
from chat.interview.access.roles import abilities_of, name_of, site_abilities
from chat.interview.models import Member, Role, Triage
from chat.interview.text import whole_number
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page
from chat.interview.workspace.people import invitations
from chat.views import absolute, shows_refusals


class InvitationForm(forms.Form):
    email = forms.EmailField(label=gettext_lazy("Their email address"), max_length=150)
    role = forms.ChoiceField(label=gettext_lazy("Role"), choices=Role.choices)


@journey_page("view_journey", READS_AND_POSTS)
def members(visit: Visit) -> HttpResponse:
    data, journey = visit.request.POST, visit.journey
    form, link = InvitationForm(label_suffix=""), ""
    if "member" in data:
        return _change_member(visit)
    if visit.is_post:
        visit.require("change_member")
        if "withdraw" in data:
            journey.member_invitations.filter(pk=whole_number(data.get("withdraw", "")) or 0).delete()
            visit.log(Action.SHARED, _("Withdrew an invitation."))
            return visit.go_to("people")
        form = InvitationForm(data, label_suffix="")
        if form.is_valid():
            link, form = _invite(visit, **form.cleaned_data), InvitationForm(label_suffix="")
    return visit.render(
        "people",
        status=422 if form.errors else 200,
        members=[(one, name_of(one.user)) for one in journey.members.select_related("user").order_by("pk")],
        invitations=journey.member_invitations.order_by("pk"),
        roles=Role.choices,
        form=form,
        link=link,
        days=invitations.INVITATION_DAYS,
    )


@require_http_methods(READS_AND_POSTS)
@never_cache
@shows_refusals
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Shows an invitation. Only a POST accepts it, since mail scanners fetch whatever they see."""
    invitation = invitations.find_invitation(secret)
    if request.method != "POST":
        context = {"invitation": invitation, "inviter": name_of(invitation.invited_by), "secret": secret}
        return render(request, "interview/workspace/join.html", context)
    if not request.user.is_authenticated:
        return redirect_to_login(request.path)
    return redirect("interview:manage:journey", invitations.accept(request.user, secret).slug)


@journey_page("view_journey")
def activity(visit: Visit) -> HttpResponse:
    entries, query = visit.journey.activity.order_by("-created_at", "-pk"), visit.request.GET
    if "change_member" not in visit.abilities:  # The rest is about answers and people.
        visit.require("change_journey")
        entries = entries.filter(action=Action.CHANGED, interview_id=None)
    if query.get("action") in Action.values:
        entries = entries.filter(action=query.get("action", ""))
    if who := query.get("who"):
        entries = entries.filter(username=who)
    with suppress(ValueError):
        entries = entries.filter(interview_id=UUID(query.get("interview", "")))
    page = Paginator(entries, 100).get_page(query.get("page"))
    kept = visit.journey.interviews.filter(pk__in=[one.interview_id for one in page if one.interview_id])
    return visit.render(
        "activity", page=page, actions=Action.choices, kept={*kept.values_list("pk", flat=True)}
    )


@transaction.atomic
def _invite(visit: Visit, email: str, role: str) -> str:
    """Returns the link, unless it is mailed: whoever has it can make an account under that address."""
    has_failed = (
        visit.journey.member_invitations.filter(email__iexact=email).exclude(mail_problem="").exists()
    )
    invitation, secret = invitations.invite(visit.user, visit.journey, email=email, role=role)
    link = absolute(visit.request, reverse("interview:manage:join", args=[secret]))
    if not can_send_mail() or (has_failed and "by_link" in visit.request.POST):
        return link
    invitations.send_invitation.defer(invitation=invitation.pk, link=link)
    messages.success(visit.request, _("The invitation is on its way to %(email)s.") % {"email": email})
    return ""


@transaction.atomic
def _change_member(visit: Visit) -> HttpResponse:
    """Changes a member's role, or with none removes them. Anyone can remove themselves."""
    data, everyone = visit.request.POST, visit.journey.members
    owners = list(everyone.select_for_update().filter(role=Role.OWNER).order_by("pk"))
    member = get_object_or_404(everyone, pk=whole_number(data.get("member", "")) or 0)
    role = "" if "remove" in data else data.get("role", "")
    if role or member.user != visit.user:
        visit.require("change_member")
    if owners == [member] and role != Role.OWNER and "change_member" not in site_abilities(visit.user):
        messages.error(visit.request, _("A journey needs an owner. Make somebody else one first."))
    elif role in Role.values:
        member.role = role
        member.save()
        words = {"name": member.user.get_username(), "role": member.get_role_display()}
        visit.log(Action.SHARED, _("Made %(name)s %(role)s.") % words)
        messages.success(visit.request, _("The role is changed."))
    elif not role:
        return _remove(visit, member)
    return visit.go_to("people")


def _remove(visit: Visit, member: Member) -> HttpResponse:
    question = _("Remove %(name)s?") % {"name": name_of(member.user)}
    explanation = _("They lose their role at once. Whatever is assigned to them becomes nobody’s.")
    if asking := visit.ask_first(question, explanation, button=_("Remove"), back=visit.url("people")):
        return asking
    member.delete()
    visit.journey.saved_views.filter(user=member.user).delete()
    Triage.objects.filter(interview__journey=visit.journey, assignee=member.user).update(assignee=None)
    visit.log(Action.SHARED, _("Removed %(name)s.") % {"name": member.user.get_username()})
    if abilities_of(visit.user, visit.journey.pk):
        return visit.go_to("people")
    return redirect("interview:manage:home")
