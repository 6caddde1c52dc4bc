"""Takes a list, and shows what would be sent to whom, until the operator says to send it."""

import json
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.utils.translation import gettext as _

from chat.background import can_send_mail
from chat.conversations import Conflict, Refusal
from chat.interview.access.activity import Action
from chat.interview.invitations import inviting
from chat.interview.invitations.checking import Checked, check_list
from chat.interview.invitations.letters import in_language_for, letter_for
from chat.interview.invitations.matching import DateOrder, Matching, guess_matching
from chat.interview.invitations.sending import seconds_between_mails
from chat.interview.invitations.tables import MAX_LIST_BYTES, Table, read_table
from chat.interview.languages import name_of_language
from chat.interview.models import Mailing, Version
from chat.interview.outbound.exports import as_csv
from chat.interview.respondent.mail.letters import Letter
from chat.interview.respondent.prefills import prefillable
from chat.interview.text import digest, whole_number
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page
from chat.views import absolute

MAX_UNSENT_LISTS = 10
_MOST_LISTED = 200  # Of the rows that are left out. The download has them all.
_USUAL_REMINDERS = [3]


@journey_page("add_personallink", READS_AND_POSTS)
def bring_list(visit: Visit) -> HttpResponse:
    request, journey, problem = visit.request, visit.journey, ""
    inviting.check_can_invite(journey)
    if visit.is_post:
        file = request.FILES.getlist("file")[0] if "file" in request.FILES else None
        pasted = request.POST.get("rows", "").encode(errors="replace")
        try:
            if not (file or pasted.strip()):
                raise Refusal(_("Choose a file, or paste some rows."))
            table = read_table(file.read(MAX_LIST_BYTES + 1) if file else pasted)
        except Refusal as refusal:
            problem = str(refusal)
        else:
            return visit.go_to("review_list", _keep(visit, table).pk)
    return visit.render(
        "inviting/list", status=422 if problem else 200, problem=problem, can_mail=can_send_mail()
    )


@journey_page("add_personallink", READS_AND_POSTS)
def review(visit: Visit, mailing_id: int) -> HttpResponse:
    inviting.check_can_invite(visit.journey)
    mailing, version = visit.journey.mailings.filter(pk=mailing_id).first(), visit.journey.published
    assert version
    if mailing is None:
        raise Conflict(_("A list that is not sent is kept for a day. Please bring this one again."))
    if mailing.table is None:  # A second click.
        return visit.go_to("invitees")
    table, data, problem = Table.from_json(mailing.table), visit.request.POST, ""
    matching = _posted_matching(data, table, version) if visit.is_post else guess_matching(table, version)
    checked = check_list(table, matching, version)
    if "left_out" in data:
        return _left_out_as_csv(checked)
    try:
        if visit.is_post:
            _take_words(mailing, data, version)
        if "send" in data:
            _check_was_seen(checked, is_as_shown=data.get("seen") == _fingerprint(mailing, checked))
            return _send(visit, mailing, checked)
    except Refusal as refusal:
        problem = str(refusal)
    return visit.render(
        "inviting/review",
        status=422 if problem else 200,
        problem=problem,
        seen=_fingerprint(mailing, checked),
        warnings=list(filter(None, [*checked.warnings, _about_the_address(mailing)])),
        matching=matching,
        checked=checked,
        left_out=[
            (_("Bad rows"), checked.bad[:_MOST_LISTED], len(checked.bad)),
            (_("Duplicates"), checked.duplicates[:_MOST_LISTED], len(checked.duplicates)),
        ],
        reminders=data.get("reminders", ", ".join(map(str, mailing.reminder_days))),
        words=[_word_fields(mailing, data, code) for code in _languages(version)],
        previews=_previews(mailing, checked),
        minutes=round(len(checked.people) * seconds_between_mails() / 60),
        can_mail=can_send_mail(),
        **_column_menus(table, matching, version),
    )


def _keep(visit: Visit, table: Table) -> Mailing:
    """Stores the list, with the words and the reminders of the last one that was sent."""
    mailings = visit.journey.mailings.order_by("-pk")
    mailings.filter(pk__in=mailings.filter(table__isnull=False).values("pk")[MAX_UNSENT_LISTS - 1 :]).delete()
    last = mailings.filter(table__isnull=True).first() or Mailing(reminder_days=_USUAL_REMINDERS)
    site = absolute(visit.request, "/").removesuffix("/")
    return visit.journey.mailings.create(
        table=table, site=site, words=last.words, reminder_days=last.reminder_days
    )


def _posted_matching(data: QueryDict, table: Table, version: Version) -> Matching:
    columns, known = range(len(table.headings)), _targets(version)
    posted = {role: whole_number(data.get(role, "")) for role in ("email", "name", "surname", "language")}
    roles = {role: column for role, column in posted.items() if column is not None and column in columns}
    by_key = {
        key: column for column in reversed(columns) if (key := data.get(f"fills-{column}", "")) in known
    }
    orders: dict[str, DateOrder] = {"day-first": "day-first", "month-first": "month-first"}
    keys = dict(sorted((column, key) for key, column in by_key.items()))
    return Matching({"email": 0} | roles, keys, orders.get(data.get("dates", ""), ""))


def _take_words(mailing: Mailing, data: QueryDict, version: Version) -> None:
    words = {
        code: inviting.read_words(data.get(f"subject-{code}", ""), data.get(f"message-{code}", ""))
        for code in _languages(version)
    }
    mailing.words = {code: one for code, one in words.items() if any(one.values())}
    mailing.reminder_days = inviting.read_reminder_days(data.get("reminders", ""))


def _about_the_address(mailing: Mailing) -> str:
    if urlsplit(mailing.current_site).hostname not in ("localhost", "127.0.0.1", "::1"):
        return ""
    warning = _(
        "The links start with %(site)s, which opens only on this computer. "
        "For other people, this site’s host must set JOURNEY_URL first."
    )
    return warning % {"site": mailing.current_site}


def _fingerprint(mailing: Mailing, checked: Checked) -> str:
    """Returns a digest of what would be sent, so that it is sent only as it was shown."""
    return digest(json.dumps([mailing.words, checked.people], sort_keys=True))


def _check_was_seen(checked: Checked, *, is_as_shown: bool) -> None:
    if checked.unclear_date:
        raise Refusal(_("Say how the dates are written first."))
    if not is_as_shown:
        raise Refusal(
            _("Nothing is sent yet. Look over the list and the email with your changes, and then send.")
        )


def _send(visit: Visit, mailing: Mailing, checked: Checked) -> HttpResponse:
    count = inviting.invite(mailing, checked.people, by_mail=can_send_mail())
    visit.log(Action.SHARED, _("Invited people: %(count)s.") % {"count": f"{count:,}"})
    done = (
        _("The invitations are on their way.")
        if can_send_mail()
        else _("The links are made. Download them below.")
    )
    messages.success(visit.request, done)
    return visit.go_to("invitees")


def _left_out_as_csv(checked: Checked) -> HttpResponse:
    rows = ([str(one.row), one.who, one.why] for one in sorted([*checked.bad, *checked.duplicates]))
    headers = {"Content-Disposition": 'attachment; filename="left-out.csv"'}
    return HttpResponse(
        "\ufeff" + as_csv([["row", "who", "why"], *rows]), "text/csv; charset=utf-8", headers=headers
    )


def _languages(version: Version) -> list[str]:
    return version.all_languages or [settings.LANGUAGE_CODE]


def _targets(version: Version) -> dict[str, str]:
    return {question.key: str(question) for question in prefillable(version)} | {
        key: key for key in version.hidden
    }


def _word_fields(mailing: Mailing, data: QueryDict, code: str) -> dict[str, str]:
    kept = mailing.words.get(code, {})
    typed = {name: data.get(f"{name}-{code}", kept.get(name, "")) for name in ("subject", "message")}
    return {"code": code, "name": name_of_language(code, "en"), **typed}


def _previews(mailing: Mailing, checked: Checked) -> list[tuple[str, Letter]]:
    """Returns the mail to the first person of each language."""
    firsts = {person.language: person for person in reversed(checked.people)}
    previews: dict[str, tuple[str, Letter]] = {}
    for _language, person in sorted(firsts.items()):
        invitee = inviting.sample_invitee(mailing, person)
        with in_language_for(invitee):
            letter = letter_for(invitee)
        previews.setdefault(letter.language, (person.email, letter))
    return list(previews.values())


def _column_menus(table: Table, matching: Matching, version: Version) -> dict[str, Any]:
    columns = [
        {
            "index": index,
            "heading": heading[:60] or _("Column %(number)d") % {"number": index + 1},
            "sample": next((row.cells[index] for row in table.rows if row.cells[index]), ""),
            "fills": matching.keys.get(index),
        }
        for index, heading in enumerate(table.headings)
    ]
    labels = {"email": _("Email address"), "name": _("Name, or first name"), "surname": _("Last name")}
    labels |= {"language": _("Language")} if version.languages else {}
    roles = [(role, label, matching.roles.get(role)) for role, label in labels.items()]
    return {"columns": columns, "roles": roles, "targets": _targets(version)}
