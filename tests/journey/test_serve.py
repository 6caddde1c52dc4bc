import json
import os
import re
import signal
import socket
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from chat.testing.stand_in import StandIn
from tests.journey.processes import postgres_is_running, postgres_stopped_cleanly, postmaster_pid
from tests.support.server import Server, wait_for

START_PAGE = "/j/onboarding/"


def status(url, **headers):
    try:
        with urlopen(Request(url, headers=headers), timeout=30) as response:
            return response.status
    except HTTPError as error:
        with error:
            return error.code


def admin_links(server):
    return re.findall(r"http://\S+/first-admin/\S+", server.output)


@pytest.fixture(scope="module")
def private_site():
    with Server() as site:
        yield site


@pytest.fixture
def site(private_site):
    """A running server with a Postgres of its own."""
    yield private_site.start()
    private_site.stop()


@pytest.fixture
def data(site):
    return site.folder / "data"


def test_it_says_where_it_is_that_it_has_no_model_and_nothing_about_requests(shared_server):
    assert status(shared_server.url + START_PAGE) == 200
    assert status(shared_server.url + "/no-such-page/") == 404
    address, model, _data, link = shared_server.output.splitlines()[:4]
    assert address == f"Journey is running at http://127.0.0.1:{shared_server.port}/"
    assert "guided mode" in model and "ANTHROPIC_API_KEY" in model
    assert "first admin" in link
    assert START_PAGE not in shared_server.output and "no-such-page" not in shared_server.output


def test_an_unknown_host_is_refused_with_one_line_of_advice(shared_server):
    assert status(shared_server.url, Host="intake.example") == 400
    shared_server.wait_for_output("add 'intake.example' to JOURNEY_ALLOWED_HOSTS")
    assert "Traceback" not in shared_server.output


def test_on_every_interface_it_answers_to_its_own_addresses_and_listed_names(start_server):
    server = start_server("--host", "0.0.0.0", JOURNEY_ALLOWED_HOSTS="intake.example, .forms.example")
    for host in ["intake.example", "eu.forms.example", socket.gethostname()]:
        assert status(server.url, Host=host) == 200
    assert status(server.url, Host="127.0.0.2") == 400
    assert status(f"http://127.0.0.2:{server.port}/") == 200


def test_an_error_is_logged_but_not_shown(start_server, own_database):
    server = start_server(DATABASE_URL=own_database)
    server.query("DROP TABLE journey_firstadminlink")
    with pytest.raises(HTTPError, match="500") as error:
        urlopen(admin_links(server)[0])
    with error.value as response:
        assert b"journey_firstadminlink" not in response.read()
    server.wait_for_output('ProgrammingError: relation "journey_firstadminlink"')


def test_a_taken_port_gets_one_line_before_any_database_is_made(shared_server):
    with Server() as second:
        result = second.attempt("serve", "--port", shared_server.port)
        assert not (second.folder / "data" / "postgres").exists()
    [line] = result.stderr.splitlines()
    assert f"Port {shared_server.port} is already in use" in line
    assert result.returncode == 1


def test_a_bad_model_gets_one_line():
    with Server(JOURNEY_MODEL="opus") as server:
        [line] = server.attempt("serve", "--port", 0).stderr.splitlines()
    assert line.startswith("JOURNEY_MODEL")


def test_a_rejected_key_gets_one_line_and_the_site_stays_up(start_server):
    with StandIn() as api:
        server = start_server(ANTHROPIC_BASE_URL=api.url, ANTHROPIC_API_KEY="not-the-key")
        server.wait_for_output("rejected ANTHROPIC_API_KEY")
        assert status(server.url + START_PAGE) == 200
        assert server.stop() == 0
    assert "Model: anthropic:" in server.output
    assert "rejected" in server.output.splitlines()[-1]
    assert "not-the-key" not in server.output


def test_the_printed_link_makes_the_first_admin_and_is_then_printed_no_more(server, page):
    page.goto(admin_links(server)[0])
    page.get_by_label("Username").fill("admin")
    for name in ["password1", "password2"]:
        page.locator(f"[name={name}]").fill("a long way round")
    page.get_by_role("button", name="Create admin").click()
    expect(page).to_have_url(server.url + "/manage/")

    server.restart()
    assert len(admin_links(server)) == 1
    page.goto(server.url + "/admin/")
    expect(page.get_by_role("link", name="Users")).to_be_visible()


def test_a_command_shares_the_servers_postgres_which_stops_with_the_server(site, data):
    pid = postmaster_pid(data)
    assert json.loads(site.run("export_answers", "onboarding", "--format", "json")) == []
    assert postmaster_pid(data) == pid
    assert site.stop(signal.SIGINT) == 0
    assert postgres_stopped_cleanly(data)


def test_after_a_kill_the_next_server_takes_over_its_postgres(site, data):
    site.kill()
    assert postgres_is_running(data)
    assert status(site.start().url + START_PAGE) == 200
    assert site.stop() == 0
    assert postgres_stopped_cleanly(data)


def test_a_postgres_that_dies_is_started_again(site, data):
    os.kill(postmaster_pid(data), signal.SIGKILL)
    site.wait_for_output("Postgres has stopped")
    wait_for(lambda: status(site.url + START_PAGE) == 200, "a page")
    assert site.stop() == 0
    assert postgres_stopped_cleanly(data)
