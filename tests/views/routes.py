"""Every route, and who may use it. A new route needs a row here: `test_routes.py` fails until it has one.

A row is a request that succeeds for those people. Names in braces are attributes of `World`. The people:

- `stranger` has no cookies, `guest` has another guest's, and `user` is signed in to another account;
- `owner` is tried as a guest and signed in, and `guest owner` and `signed-in owner` name one of the two;
- `staff` has no permissions, `reader` may view conversations, and `deleter` may view and delete them.
"""

NOBODY = set()
OWNER = {"owner"}
DELETER = {"deleter"}
READING_STAFF = {"reader", "deleter"}
READERS = OWNER | READING_STAFF
STAFF = {"staff"} | READING_STAFF
SIGNED_IN = {"signed-in owner", "user"} | STAFF
ANYONE = {"stranger", "guest", "owner"} | SIGNED_IN


class Route:
    def __init__(self, request, allowed, status=None, /, **fields):
        """`status` is for a route whose ordinary answer is an error."""
        self.method, self.path = request.split()
        self.allowed, self.status, self.fields = allowed, status, fields

    def __str__(self):
        return " ".join([self.method, self.path, self.fields.get("do", "")]).strip()

    def fill(self, world):
        return self.path.format_map(world), {
            name: text.format_map(world) for name, text in self.fields.items()
        }


ADMIN = "/admin/chat/conversation"
PASSWORDS = {"password1": "a long pass phrase", "password2": "a long pass phrase"}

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
    Route("GET /c/{interview}/answers/food/", OWNER),
    Route("POST /c/{interview}/answers/food/", OWNER, text="Toffee", selected=""),
    Route("POST /c/{interview}/answers/more/skip/", OWNER),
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
]
