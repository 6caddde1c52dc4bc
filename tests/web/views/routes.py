"""Every route, and who may use it. A new route needs a row here: `test_routes.py` fails until it has one.

A row is a request that succeeds for those people. Names in braces are attributes of `World`. The people:

- `stranger` has no cookies, `guest` has another guest's, and `user` is signed in to another account;
- `owner` is tried as a guest and signed in, and `guest owner` and `signed-in owner` name one of the two;
- `staff` has no permissions, `reader` may view conversations, and `deleter` may view and delete them;
- `author` may add, change and delete journeys but not see their answers, and `operator` may do all with both;
- `taker` may take the chats that are handed to staff;
- `webmaster` may do all with the site, and with API tokens.

The API, which takes tokens and no cookies, has its own table in `tests/web/api/endpoints.py`.
"""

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
SIGNED_IN = {"signed-in owner", "user"} | STAFF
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
        return self.method == "POST" and not self.path.endswith("/search/")

    def fill(self, world):
        return self.path.format_map(world), {
            name: text.format_map(world) for name, text in self.fields.items()
        }


ADMIN = "/admin/chat/conversation"
TOKENS = "/admin/chat/token"
JOURNEYS = "/admin/interview/journey"
JOURNEY = f"{JOURNEYS}/{{journey_id}}"
PASSWORDS = {"password1": "a long pass phrase", "password2": "a long pass phrase"}

NO_WEBHOOKS = {"webhooks-TOTAL_FORMS": "0", "webhooks-INITIAL_FORMS": "0"}
NO_SECTIONS = {"sections-TOTAL_FORMS": "0", "sections-INITIAL_FORMS": "0"}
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
    Route("GET /c/{with_entry}/answers/files/{answer_file}/", OWNER | OPERATOR),
    Route("GET /images/{picture}", ANYONE),
    Route("POST /c/{review}/confirm/", OWNER, revision="{revision}"),
    Route("GET /c/{report}/report/", READERS),
    Route("GET /c/{report}/report.md", READERS),
    Route("POST /c/{failed_report}/report/build/", OWNER),
    Route("GET /c/{interview}/links/", OWNER),
    Route("POST /c/{interview}/links/", OWNER),
    Route("POST /c/{interview}/links/", OWNER, revoke=""),
    Route("GET /c/{interview}/forget/", OWNER),
    Route("POST /c/{interview}/forget/", {"guest owner"}),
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
    Route(f"GET {JOURNEYS}/", AUTHORS),
    Route(f"GET {JOURNEYS}/add/", AUTHORS),
    Route(f"POST {JOURNEYS}/add/", AUTHORS, way="blank", title="Sweets"),
    Route(f"GET {JOURNEY}/", STAFF),  # Only a redirect to the next.
    Route(f"GET {JOURNEY}/change/", AUTHORS),
    Route(f"POST {JOURNEY}/change/", AUTHORS, slug="sweets", **NO_WEBHOOKS),
    Route(f"GET {JOURNEY}/history/", AUTHORS),
    Route(f"GET {JOURNEY}/delete/", AUTHORS),
    Route(f"POST {JOURNEYS}/{{unused_journey}}/delete/", AUTHORS, post="yes"),
    Route(f"GET {JOURNEY}/edit/", AUTHORS, check=""),
    Route(f"POST {JOURNEY}/edit/", AUTHORS, revision="0", do="save", **{"journey-title": "Sweets"}),
    Route(f"GET {JOURNEY}/preview/", AUTHORS),
    Route(f"POST {JOURNEY}/preview/", AUTHORS),
    Route(f"POST {JOURNEY}/duplicate/", AUTHORS),
    Route(f"GET {JOURNEY}/journey.json", AUTHORS),
    Route(f"GET {JOURNEY}/share/", AUTHORS),
    Route(f"POST {JOURNEY}/share/", OPERATOR, label="A client", days="3", **{"answer-food": "Fudge"}),
    Route(f"GET {JOURNEY}/inbox/", OPERATOR, q="a", status="", picked="", since="2020-01-01", until=""),
    Route(f"GET {JOURNEY}/answers.csv", OPERATOR),
    Route(f"GET {JOURNEY}/inbox/{{report}}/", OPERATOR),
    Route(f"POST {JOURNEY}/inbox/{{interview}}/", OPERATOR, key="food", text="Toffee"),
    Route(f"POST {JOURNEY}/erase/", OPERATOR, interview="{interview}", sure="yes"),
    Route(f"GET {JOURNEY}/dashboard/", OPERATOR, days="7"),
    Route(f"GET {JOURNEY}/deliveries/", OPERATOR),
    Route(f"POST {JOURNEY}/deliveries/", OPERATOR, replay="{delivery}"),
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
