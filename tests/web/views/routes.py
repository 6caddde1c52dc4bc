"""Every route, and who may use it. A new route needs a row here: `test_routes.py` fails until it has one.

A row is a request that succeeds for those people. Names in braces are attributes of `World`. The people:

- `stranger` has no cookies, `guest` has another guest's, and `user` is signed in to another account;
- `owner` is tried as a guest and signed in, and `guest owner` and `signed-in owner` name one of the two;
- `staff` has no permissions, `reader` may view conversations, and `deleter` may view and delete them;
- `author` may add, change and delete journeys but not see their answers, and `operator` may do all with both;
- `viewer`, `editor` and `manager` are not staff, and have the roles viewer, editor and owner in the journey;
- `neighbour` owns another journey;
- `taker` may take the chats that are handed to staff;
- `webmaster` may do all with the site, and with API tokens.

The API, which takes tokens and no cookies, has its own table in `tests/web/api/endpoints.py`.
"""

from tests.web.views.people import PASSWORD

NOBODY = set()
OWNER = {"owner"}
DELETER = {"deleter"}
READING_STAFF = {"reader", "deleter"}
READERS = OWNER | READING_STAFF
OPERATOR = {"operator"}
AUTHORS = {"author"} | OPERATOR
WEBMASTER = KEYHOLDER = {"webmaster"}
TAKER = {"taker"}
STAFF = {"staff"} | TAKER | READING_STAFF | AUTHORS | WEBMASTER
MANAGER = {"manager"}
EDITORS = {"editor"} | MANAGER
MEMBERS = {"viewer"} | EDITORS
SIGNED_IN = {"signed-in owner", "user", "neighbour"} | STAFF | MEMBERS
ANYONE = {"stranger", "guest", "owner"} | SIGNED_IN


class Route:
    def __init__(self, request, allowed, status=None, /, **fields):
        """`status` is for a route whose ordinary answer is an error."""
        self.method, self.path = request.split()
        self.allowed, self.status, self.fields = allowed, status, fields

    def __str__(self):
        return " ".join([self.method, self.path, self.fields.get("do", "")]).strip()

    @property
    def changes_something(self):
        # A search is posted so that the rest of its form, with its CSRF token, stays out of the address.
        return self.method == "POST" and not self.path.endswith("/search/") and not self.status

    def fill(self, world):
        return self.path.format_map(world), {
            name: text.format_map(world) for name, text in self.fields.items()
        }


ADMIN = "/admin/chat/conversation"
TOKENS = "/admin/chat/token"
JOURNEYS = "/admin/interview/journey"
JOURNEY = "/manage/{journey}"
THEMES = JOURNEY + "/findings/themes/{open_question}"
MOVED = ["", "change/", "delete/", "duplicate/", "history/", "edit/", "preview/", "journey.json", "share/"]
MOVED += ["inbox/", "erase/", "answers.csv", "inbox/{interview}/", "dashboard/", "deliveries/"]
PASSWORDS = {"password1": "a long pass phrase", "password2": "a long pass phrase"}

NEW_PASSWORDS = {f"new_{name}": text for name, text in PASSWORDS.items()}
NO_SECTIONS = {"sections-TOTAL_FORMS": "0", "sections-INITIAL_FORMS": "0"}
DIGEST = {"timing": "digest", "hour": "8", "time_zone": "Europe/Oslo"}
ENTRY = {"title": "Sweets", "state": "published"}


def site_admin(model, one, **fields):
    address = f"/admin/editor/{model}"
    return [
        Route(f"GET {address}/", WEBMASTER, q="draft"),
        Route(f"GET {address}/add/", WEBMASTER),
        Route(f"GET {address}/{one}/", STAFF),  # Only a redirect to the next.
        Route(f"POST {address}/{one}/change/", WEBMASTER, **fields),
        Route(f"GET {address}/{one}/history/", WEBMASTER),
        Route(f"POST {address}/{one}/delete/", WEBMASTER, post="yes"),
    ]


ROUTES = [
    Route("GET /", ANYONE),
    Route("GET /healthz", ANYONE, 503),
    Route("GET /accounts/login/", ANYONE),
    Route("POST /accounts/login/", ANYONE, username="{username}", password="a password"),
    Route("POST /accounts/logout/", ANYONE),
    Route("GET /accounts/", SIGNED_IN),
    Route("POST /accounts/", SIGNED_IN, name="A new name", email=""),
    Route("GET /accounts/password/", SIGNED_IN),
    Route("POST /accounts/password/", SIGNED_IN, old_password=PASSWORD, **NEW_PASSWORDS),
    Route("GET /accounts/reset/", ANYONE),
    Route("POST /accounts/reset/", ANYONE, email="someone@example.org"),
    Route("GET /accounts/reset/MQ/a-wrong-secret/", ANYONE),  # `tests/journey/accounts` has the right one.
    Route("POST /accounts/reset/MQ/a-wrong-secret/", ANYONE, 200, **NEW_PASSWORDS),
    Route("GET /accounts/new/{invitation}/", ANYONE),
    Route("POST /accounts/new/{invitation}/", ANYONE, name="New", **NEW_PASSWORDS),
    Route("POST /accounts/new/a-wrong-secret/", NOBODY, name="New", **NEW_PASSWORDS),
    Route("GET /join/{invitation}/", ANYONE),
    Route("POST /join/{invitation}/", SIGNED_IN),
    Route("POST /join/a-wrong-secret/", NOBODY),
    Route("GET {first_admin_link}", ANYONE),
    Route("GET /first-admin/a-wrong-secret/", NOBODY),
    Route("POST /first-admin/a-wrong-secret/", NOBODY, username="first", **PASSWORDS),
    Route("GET /chats/", SIGNED_IN, q="like"),
    Route("POST /new/assistant/", SIGNED_IN),
    Route("POST /new/editor/", STAFF),
    Route("POST /new/interview/", NOBODY),
    Route("GET /c/{chat}/", READERS),
    Route("GET /c/{chat}/", READERS, before="1"),
    Route("GET /c/{interview}/", READERS),
    Route("SOCKET /ws/c/{chat}/", READERS),
    Route("SOCKET /ws/c/{interview}/?after=0", READERS),
    Route("SOCKET /ws/elsewhere/", NOBODY),
    Route("POST /c/{chat}/messages/", OWNER, text="Hello", key="1"),
    Route("GET /c/{chat_with_file}/files/{file}/", READERS),
    Route("POST /c/{asking_chat}/calls/{card}/", OWNER, selected="This"),
    Route("POST /c/{approving_chat}/calls/gated/decision/", OWNER, decision="deny", reason="No"),
    Route("POST /c/{questioning_chat}/calls/gated/questions/1/", OWNER, field1="True"),
    Route("GET /staff/", TAKER),
    Route("GET /c/{handed_over}/", READERS | TAKER),
    Route("SOCKET /ws/c/{handed_over}/?after=0", READERS | TAKER),
    Route("POST /c/{handed_over}/take/", TAKER),
    Route("POST /c/{taken}/staff-messages/", TAKER, text="Hello", key="1"),
    Route("POST /c/{taken}/hand-back/", OWNER | TAKER),
    Route("GET {chat_link}", ANYONE),
    Route("POST {chat_link}", ANYONE),
    Route("POST /open/a-wrong-secret/", NOBODY),
    Route("GET /frame/a-wrong-secret/", NOBODY),  # `tests/conversations/test_guests.py` has the right one.
    Route("POST /frame/a-wrong-secret/", NOBODY),
    Route("GET /c/{chat}/chat.md", READERS),
    Route("GET /c/{interview}/chat.json", READERS),
    Route("GET /c/{chat}/trace/", READING_STAFF),
    Route("GET /c/{chat}/trace.json", READING_STAFF),
    Route("POST /c/{working_chat}/stop/", OWNER, run=""),
    Route("POST /c/{failed_chat}/retry/", OWNER),
    Route("POST /c/{chat}/messages/{reply}/regenerate/", OWNER),
    Route("GET /c/{chat}/messages/{prompt}/edit/", OWNER),
    Route("POST /c/{chat}/messages/{prompt}/edit/", OWNER, text="Hello"),
    Route("POST /c/{chat}/messages/{old_reply}/show/", OWNER),
    Route("POST /c/{chat}/manage/", OWNER, do="rename", title="Sweets"),
    Route("POST /c/{chat}/manage/", OWNER, do="archive"),
    Route("POST /c/{chat}/manage/", OWNER, do="unarchive"),
    Route("POST /c/{chat}/manage/", OWNER, do="clear"),
    Route("POST /c/{chat}/manage/", OWNER, do="delete"),
    Route("POST /c/{interview}/manage/", NOBODY, do="delete"),
    Route("GET /j/{journey}/", ANYONE),
    Route("POST /j/{journey}/", ANYONE, key="1"),
    Route("GET /j/{journey}/for/{personal_link}/", ANYONE),
    Route("POST /j/{journey}/for/{personal_link}/", ANYONE),
    Route("POST /j/{journey}/for/a-wrong-secret/", NOBODY),
    Route("GET /j/{journey}/embed/", ANYONE),
    Route("GET /embed.js", ANYONE),
    Route("GET /logos/{logo}", ANYONE),
    Route("GET /colours/1b6b5c.css", ANYONE),
    Route("GET /c/{interview}/erase/", OWNER),
    Route("POST /c/{interview}/erase/", OWNER),
    Route("GET /c/{interview}/answers/food/", OWNER),
    Route("POST /c/{interview}/answers/food/", OWNER, text="Toffee", selected=""),
    Route("POST /c/{interview}/answers/more/skip/", OWNER),
    Route("POST /c/{interview}/answers/more/undo/", OWNER),
    Route("GET /c/{interview}/answers/", READERS),
    Route("POST /c/{interview}/answers/food/search/", OWNER, find="a"),
    Route("GET /c/{with_entry}/answers/pets[0]/remove/", OWNER),
    Route("POST /c/{with_entry}/answers/pets[0]/remove/", OWNER),
    Route("GET /c/{with_entry}/answers/files/{answer_file}/", OWNER | OPERATOR | MEMBERS),
    Route("GET /images/{picture}", ANYONE),
    Route("POST /c/{waiting_interview}/presence/", OWNER),
    Route("POST /c/{interview}/language/", OWNER, language="en"),
    Route("POST /c/{review}/confirm/", OWNER, revision="{revision}"),
    Route("GET /c/{report}/report/", READERS),
    Route("GET /c/{report}/report.md", READERS),
    Route("POST /c/{failed_report}/report/build/", OWNER),
    Route("GET /c/{interview}/links/", OWNER),
    Route("POST /c/{interview}/links/", OWNER),
    Route("POST /c/{interview}/links/", OWNER, revoke=""),
    Route("GET /c/{interview}/forget/", OWNER),
    Route("POST /c/{interview}/forget/", {"guest owner"}),
    Route("GET /c/{interview}/mail/", OWNER),
    Route("POST /c/{interview}/mail/", OWNER, 409, address="ana@example.org"),
    Route("GET /copy/{copy_token}/", ANYONE),
    Route("POST /copy/{copy_token}/", ANYONE),
    Route("POST /copy/a-wrong-token/", NOBODY),
    Route("GET /stop/{stop_token}/", ANYONE),
    Route("POST /stop/{stop_token}/", ANYONE),
    Route("POST /stop/a-wrong-token/", NOBODY),
    Route("GET /continue/{device_link}/", ANYONE),
    Route("POST /continue/{device_link}/", ANYONE),
    Route("POST /continue/a-wrong-secret/", NOBODY),
    Route(f"GET {ADMIN}/", READING_STAFF, q="like"),
    # A reader is shown the list again. `test_routes.py` checks that nothing is deleted.
    Route(f"POST {ADMIN}/", READING_STAFF, action="delete_selected", _selected_action="{chat}", post="yes"),
    Route(f"GET {ADMIN}/add/", NOBODY),
    Route(f"POST {ADMIN}/add/", NOBODY),
    Route(f"GET {ADMIN}/{{chat}}/", STAFF),  # Only a redirect to the next.
    Route(f"GET {ADMIN}/{{interview}}/change/", READING_STAFF),
    Route(f"POST {ADMIN}/{{chat}}/change/", NOBODY, title="Sweets"),
    Route(f"GET {ADMIN}/{{chat}}/history/", READING_STAFF),
    Route(f"GET {ADMIN}/{{chat}}/delete/", DELETER),
    Route(f"POST {ADMIN}/{{chat}}/delete/", DELETER, post="yes"),
    # These only redirect.
    Route(f"GET {JOURNEYS}/", SIGNED_IN),
    Route(f"GET {JOURNEYS}/add/", SIGNED_IN),
    *(Route(f"GET {JOURNEYS}/{{journey_id}}/{page}", AUTHORS | MEMBERS) for page in MOVED),
    Route("GET /manage/", SIGNED_IN, q="a"),
    Route("GET /manage/new/", AUTHORS | {"neighbour"}),
    Route("POST /manage/new/", AUTHORS | {"neighbour"}, way="paste", title="Sweets", questions="Why?"),
    Route(f"GET {JOURNEY}/", AUTHORS | MEMBERS),
    Route(f"GET {JOURNEY}/build/", AUTHORS | EDITORS, item="food"),
    Route(
        f"POST {JOURNEY}/build/",
        AUTHORS | EDITORS,
        item="food",
        do="overwrite",
        seen="why:a:b",
        **{"s-why": "So"},
    ),
    Route(f"POST {JOURNEY}/build/outline/", AUTHORS | EDITORS, item="food", do="add", type="scale"),
    Route(f"GET {JOURNEY}/build/routes/", AUTHORS | MEMBERS),
    Route(f"GET {JOURNEY}/build/translations/", AUTHORS | EDITORS),
    Route(f"POST {JOURNEY}/build/translations/", AUTHORS | EDITORS, 200),
    Route(f"POST {JOURNEY}/build/languages/", AUTHORS | EDITORS, add="es", main="en"),
    Route(f"GET {JOURNEY}/build/preview/", AUTHORS | EDITORS),
    Route(f"POST {JOURNEY}/build/preview/", AUTHORS | EDITORS),
    Route(f"GET {JOURNEY}/build/publish/", AUTHORS | EDITORS),
    Route(f"POST {JOURNEY}/build/publish/", AUTHORS | EDITORS, revision="0"),
    Route(f"GET {JOURNEY}/build/versions/", AUTHORS | MEMBERS),
    Route(f"GET {JOURNEY}/build/versions/{{version.number}}/", AUTHORS | MEMBERS),
    Route(f"POST {JOURNEY}/build/versions/{{version.number}}/", AUTHORS | EDITORS),
    Route(f"GET {JOURNEY}/journey.json", AUTHORS | MEMBERS),
    Route(f"POST {JOURNEY}/duplicate/", AUTHORS | MANAGER),
    Route(f"GET {JOURNEY}/invite/", OPERATOR | EDITORS),
    Route(f"POST {JOURNEY}/invite/", OPERATOR | EDITORS, withdraw="{invitee.pk}", sure="yes"),
    Route(f"GET {JOURNEY}/invite/links.csv", OPERATOR | EDITORS),
    Route(f"GET {JOURNEY}/invite/new/", OPERATOR | EDITORS),
    Route(f"POST {JOURNEY}/invite/new/", OPERATOR | EDITORS, rows="ana@example.org"),
    Route(f"GET {JOURNEY}/invite/{{unsent_list}}/", OPERATOR | EDITORS),
    Route(
        f"POST {JOURNEY}/invite/{{unsent_list}}/", OPERATOR | EDITORS, 422, send="", email="0", reminders="3"
    ),
    Route(f"GET {JOURNEY}/share/", AUTHORS | MEMBERS),
    Route(f"GET {JOURNEY}/share/qr.png", AUTHORS | MEMBERS),
    Route(f"POST {JOURNEY}/share/", AUTHORS | EDITORS, sites="clinic.example"),
    Route(
        f"POST {JOURNEY}/share/", OPERATOR | EDITORS, label="A client", days="3", **{"answer-food": "Fudge"}
    ),
    Route(
        f"GET {JOURNEY}/inbox/",
        OPERATOR | MEMBERS,
        q="a",
        since="2020-01-01",
        where="food:has:a",
        sort="food",
        tag="",
        assignee="",
    ),
    Route(f"POST {JOURNEY}/inbox/views/", OPERATOR | MEMBERS, name="Mine", column="food"),
    Route(f"POST {JOURNEY}/inbox/act/", OPERATOR | EDITORS, do="tag", interview="{interview}", tag="Sweet"),
    Route(
        f"POST {JOURNEY}/inbox/act/", OPERATOR | EDITORS, do="assign", interview="{interview}", assignee=""
    ),
    Route(f"POST {JOURNEY}/inbox/act/", OPERATOR | MANAGER, do="erase", interview="{interview}", sure="yes"),
    Route(f"GET {JOURNEY}/inbox/fill/", OPERATOR | EDITORS),
    Route(f"POST {JOURNEY}/inbox/fill/", OPERATOR | EDITORS),
    Route(f"GET {JOURNEY}/inbox/{{filled_in}}/fill/", OPERATOR | EDITORS, key="food"),
    Route(f"POST {JOURNEY}/inbox/{{filled_in}}/fill/", OPERATOR | EDITORS, key="more", text="Tea"),
    Route(f"POST {JOURNEY}/inbox/{{interview}}/fill/", NOBODY, key="more", text="Tea"),
    Route(f"GET {JOURNEY}/inbox/{{report}}/", OPERATOR | MEMBERS),
    Route(f"GET {JOURNEY}/inbox/{{with_entry}}/", NOBODY),  # It is another journey's.
    Route(f"POST {JOURNEY}/inbox/{{interview}}/", OPERATOR | EDITORS, key="food", text="Toffee"),
    Route(f"POST {JOURNEY}/inbox/{{interview}}/", OPERATOR | EDITORS, note="Rang them"),
    Route(f"GET {JOURNEY}/inbox/{{interview}}/step/", OPERATOR | MEMBERS, sort="-food"),
    Route(f"GET {JOURNEY}/answers.csv", OPERATOR | MEMBERS),
    Route(f"GET {JOURNEY}/findings/", OPERATOR | MEMBERS, days="7", q="a", until="2999-01-01"),
    Route(f"GET {JOURNEY}/findings/summaries/", OPERATOR | MEMBERS, tag="1"),
    Route(f"POST {JOURNEY}/findings/summaries/", OPERATOR | EDITORS, do="start"),
    Route(
        f"POST {JOURNEY}/findings/summaries/",
        OPERATOR | EDITORS,
        do="save_tag",
        tag="",
        name="Sweet",
        description="Likes sugar",
    ),
    Route(f"GET {THEMES}/", OPERATOR | MEMBERS, theme="{theme}", ai_tag=""),
    Route(f"POST {THEMES}/", OPERATOR | EDITORS, do="start"),
    Route(f"POST {THEMES}/", OPERATOR | EDITORS, do="delete", sure="yes"),
    Route(f"GET {THEMES}/themes.csv", OPERATOR | MEMBERS, quotes=""),
    Route(f"GET {THEMES}/{{theme}}/", OPERATOR | MEMBERS),
    Route(f"POST {THEMES}/{{theme}}/", OPERATOR | EDITORS, do="rename", name="Sugar", description=""),
    Route(f"POST {THEMES}/{{theme}}/", OPERATOR | EDITORS, do="split", parts="Hard\nSoft", sure="yes"),
    Route(f"GET {JOURNEY}/ask/", OPERATOR | MEMBERS),
    Route(f"POST {JOURNEY}/ask/", OPERATOR | MEMBERS, question="How many?"),
    Route(f"GET {JOURNEY}/people/", AUTHORS | MEMBERS),
    Route(f"POST {JOURNEY}/people/", OPERATOR | MANAGER, email="new@example.org", role="editor"),
    Route(f"POST {JOURNEY}/people/", OPERATOR | MANAGER, member="{colleague}", role="editor"),
    Route(f"POST {JOURNEY}/people/", OPERATOR | MANAGER, member="{colleague}", remove="yes", sure="yes"),
    Route(f"GET {JOURNEY}/activity/", AUTHORS | EDITORS, who="a", interview="{interview}", action="viewed"),
    Route(f"GET {JOURNEY}/settings/", AUTHORS | MEMBERS),
    Route(f"POST {JOURNEY}/settings/", AUTHORS | EDITORS, slug="sweets", max_responses="5", opens_at=""),
    Route("POST /manage/{unused_journey}/settings/delete/", AUTHORS | MANAGER, sure="yes"),
    Route(f"POST {JOURNEY}/settings/webhooks/", OPERATOR | MANAGER, url="https://example.org/"),
    Route(f"GET {JOURNEY}/settings/rule/", OPERATOR | EDITORS),
    Route(
        f"POST {JOURNEY}/settings/rule/", OPERATOR | EDITORS, do="save", addresses="a@example.org", **DIGEST
    ),
    Route(f"GET {JOURNEY}/deliveries/", OPERATOR | EDITORS),
    Route(f"POST {JOURNEY}/deliveries/", OPERATOR | EDITORS, replay="{delivery}"),
    Route("GET /site/", ANYONE),
    Route("GET /site/posts/", ANYONE),
    Route("GET /site/{public_page.slug}/", ANYONE),
    Route("GET /site/{draft_page.slug}/", WEBMASTER),
    Route("GET /site/posts/{public_post.slug}/", ANYONE),
    Route("GET /site/posts/{draft_post.slug}/", WEBMASTER),
    Route("GET /site/images/{public_post.image_id}/", ANYONE),
    Route("GET /site/images/{draft_post.image_id}/", WEBMASTER),
    Route(f"GET {TOKENS}/", KEYHOLDER),
    Route(f"POST {TOKENS}/", KEYHOLDER, action="revoke", _selected_action="{token}"),
    Route(f"GET {TOKENS}/add/", NOBODY),
    Route(f"GET {TOKENS}/{{token}}/", STAFF),  # Only a redirect to the next.
    Route(f"POST {TOKENS}/{{token}}/change/", KEYHOLDER, name="Shop"),
    Route(f"GET {TOKENS}/{{token}}/history/", KEYHOLDER),
    Route(f"POST {TOKENS}/{{token}}/delete/", KEYHOLDER, post="yes"),
    *site_admin("page", "{draft_page.pk}", slug="{draft_page.slug}", **ENTRY, **NO_SECTIONS),
    *site_admin("post", "{draft_post.pk}", slug="{draft_post.slug}", **ENTRY),
    *site_admin("image", "{draft_post.image_id}", title="Sweets", alt="A jar of sweets"),
    *site_admin("menuitem", "{menu_item.pk}", label="Sweets", position="1"),
]
