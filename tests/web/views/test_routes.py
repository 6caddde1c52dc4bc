"""Holds every row of `routes.py` to the same rules."""

import re
import uuid
from collections import defaultdict

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.db import transaction
from django.db.models import Q
from django.urls import URLResolver, get_resolver, resolve

from chat.interview.definitions.publishing import create_draft
from chat.web.routing import websocket_application
from chat.web.views.files import SANDBOX
from journey.server.middleware import POLICY
from tests.web.api.endpoints import ENDPOINTS, SAMPLES
from tests.web.views.people import Person, database_state, guest, signed_in
from tests.web.views.routes import MEMBERS, OPERATOR, READERS, ROUTES, TAKER
from tests.web.views.world import SECRET, World

pytestmark = pytest.mark.usefixtures("transactional_db", "no_waiting")

RECORDS_OF_READING = ["chat_tally", "interview_activity", "interview_triage"]
SOCKETS = [route for route in ROUTES if route.method == "SOCKET"]
REQUESTS = [route for route in ROUTES if route.method != "SOCKET"]


def everyone(owner):
    journey_permissions = Permission.objects.filter(content_type__app_label="interview").values_list(
        "codename", flat=True
    )
    site_permissions = Permission.objects.filter(
        Q(content_type__app_label="editor") | Q(content_type__model="token")
    )
    neighbour = signed_in()
    create_draft({"title": "Next door"}).members.create(user=neighbour.user, role="owner")
    return {
        "viewer": signed_in(first_name="viewer"),
        "editor": signed_in(first_name="editor"),
        "manager": signed_in(first_name="owner"),
        "neighbour": neighbour,
        "stranger": Person(),
        "guest": guest(),
        "user": signed_in(),
        "staff": signed_in(is_staff=True),
        "reader": signed_in("view_conversation", is_staff=True),
        "taker": signed_in("take_conversation", is_staff=True, first_name="Taker"),
        "deleter": signed_in("view_conversation", "delete_conversation", is_staff=True),
        "author": signed_in("add_journey", "change_journey", "delete_journey", "view_journey", is_staff=True),
        "operator": signed_in(*journey_permissions, is_staff=True),
        "webmaster": signed_in(*site_permissions.values_list("codename", flat=True), is_staff=True),
        "owner": owner,
    }


def is_allowed(route, name, person):
    kind = "signed-in" if person.user.is_authenticated else "guest"
    return bool({name, f"{kind} {name}"} & route.allowed)


def is_refusal(response):
    return response.status_code in (403, 404) or "/login/" in response.get("Location", "")


def all_routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from all_routes(pattern.url_patterns, route)
        else:
            yield route


def test_every_route_has_a_row(world):
    ours = [app.label for app in apps.get_app_configs() if app.name.startswith(("chat", "journey"))]
    is_djangos_own = re.compile(rf"admin/(?!({'|'.join(ours)})/)").match
    routes = {route for route in all_routes(get_resolver().url_patterns) if not is_djangos_own(route)}
    routes -= {resolve(path.format_map(SAMPLES)).route for _, path in ENDPOINTS}
    assert routes - {resolve(route.fill(world)[0]).route for route in REQUESTS} == set()

    patterns = websocket_application.routes
    paths = [route.fill(world)[0].partition("?")[0].lstrip("/") for route in SOCKETS]
    assert set(patterns) - {next(p for p in patterns if p.pattern.match(path)) for path in paths} == set()


def test_a_method_with_no_row_changes_nothing(world):
    methods, requests = defaultdict(set), [(route.method, *route.fill(world)) for route in REQUESTS]
    for method, path, _ in requests:
        methods[resolve(path).route].add(method)
    people, before = [world.owner, signed_in(is_staff=True, is_superuser=True)], database_state()
    for _, path, fields in requests:
        for method in {"GET", "POST", "PUT", "DELETE"} - methods[resolve(path).route]:
            for person in people:
                status = person.request(method, path, fields).status_code
                # The admin treats any other method as a GET.
                assert status < 500 if path.startswith("/admin/") else status == 405, (method, path)
    assert database_state() == before


@pytest.mark.parametrize("route", REQUESTS, ids=str)
def test_a_route_serves_only_those_it_is_for(route, worker_loop, claude):
    is_owned, others = route.path.startswith("/c/"), everyone(owner=None)
    for owner in [guest(), signed_in()] if is_owned else [signed_in()]:
        world = World(worker_loop, claude, owner)
        path, fields = route.fill(world)
        if not is_owned:
            world.new_chat().send(f"I like {SECRET}")
        # Staff with other permissions are tried against the signed-in owner alone.
        names = others if owner.user.is_authenticated else ["stranger", "guest", "user", "reader", "taker"]
        people, before = {name: others[name] for name in names} | {"owner": owner}, database_state()
        allowed = {name: person for name, person in people.items() if is_allowed(route, name, person)}

        for name in people.keys() - allowed.keys():
            for htmx in [False, True] if is_owned else [False]:
                response = people[name].request(route.method, path, fields, htmx=htmx)
                assert is_refusal(response) or (name, response.status_code) == ("owner", 409), (
                    name,
                    response,
                )
                assert SECRET not in response.text, name
        if route.method == "POST" and not path.startswith("/stop/"):  # A mail provider has no CSRF token.
            for name, person in list((allowed or people).items())[-2:]:
                response = person.request("POST", path, fields, csrf=False)
                assert response.status_code == 403, name
                assert "That form has expired" in response.text, name
        assert database_state() == before

        counts = () if route.changes_something else RECORDS_OF_READING
        before = database_state(counts)
        for number, (name, person) in enumerate(allowed.items(), 1):
            with transaction.atomic():
                response = person.request(route.method, path, fields)
                # So that each finds things as they were.
                transaction.set_rollback(number < len(allowed))
            text = "" if response.streaming else response.content.decode(errors="replace")
            if route.status:
                assert response.status_code == route.status, name
            else:
                assert response.status_code in (200, 302), (name, response)
                assert "/login/" not in response.get("Location", ""), name
            assert name in READERS | OPERATOR | MEMBERS | (TAKER & route.allowed) or SECRET not in text, name
            assert SECRET not in text or "no-store" in response["Cache-Control"], name
            assert response["Content-Security-Policy"] == (SANDBOX if "/files/" in path else POLICY)
        assert (database_state(counts) != before) == (route.changes_something and bool(allowed))


@pytest.mark.parametrize("route", SOCKETS, ids=str)
def test_a_socket_serves_only_those_it_is_for(route, worker_loop, claude):
    for owner in [guest(), signed_in()]:
        path, _ = route.fill(World(worker_loop, claude, owner))
        people, before = everyone(owner), database_state()
        for name, person in people.items():
            with person.socket(worker_loop, path) as socket:
                if is_allowed(route, name, person):
                    socket.read_until(SECRET)
                else:
                    socket.read_to_end()
                    assert socket.text == "", name
        assert database_state() == before


def test_a_stranger_cannot_tell_another_persons_conversation_from_none(world):
    stranger, nothing = guest(), str(uuid.uuid4())
    for route in [route for route in REQUESTS if route.path.startswith("/c/")]:
        path, fields = route.fill(world)
        real, made_up = (
            stranger.request(route.method, each, fields, htmx=True)
            for each in [path, path.replace(path.split("/")[2], nothing)]
        )
        assert (real.status_code, real.text) == (404, made_up.text), route


def test_somebody_with_no_role_cannot_tell_a_journey_from_none(world):
    neighbour = everyone(owner=None)["neighbour"]
    for route in [
        route for route in REQUESTS if "/{journey" in route.path and not route.path.startswith("/j/")
    ]:
        path, fields = route.fill(world)
        made_up = path.replace("/test/", "/nothing/").replace(f"/journey/{world.journey_id}/", "/journey/0/")
        real, none = (neighbour.request(route.method, each, fields) for each in (path, made_up))
        assert (real.status_code, real.text) == (404, none.text) and path != made_up, route
    assert "A test" not in neighbour.get("/manage/").text + neighbour.get("/").text


def test_the_view_permission_is_nothing_without_staff_status(world):
    assert signed_in("view_conversation").get(f"/c/{world.chat.id}/").status_code == 404


def test_a_reader_cannot_delete_from_the_admins_list(world):
    fields = {"action": "delete_selected", "_selected_action": world.chat.id, "post": "yes"}
    reader, before = signed_in("view_conversation", is_staff=True), database_state()
    reader.post("/admin/chat/conversation/", **fields)
    assert database_state() == before


def test_ones_own_conversation_does_not_open_the_messages_and_cards_of_another(world, worker_loop, claude):
    other = World(worker_loop, claude, signed_in())
    actions = [f"messages/{world.prompt}/edit", f"messages/{world.reply}/regenerate", f"calls/{world.card}"]
    paths = [f"/c/{other.chat.id}/{action}/" for action in [*actions, f"messages/{world.old_reply}/show"]]
    before = database_state()
    assert {other.owner.post(path, text="Hello", selected="This").status_code for path in paths} == {404}
    assert database_state() == before
