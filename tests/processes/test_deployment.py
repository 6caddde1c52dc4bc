"""The deployment guide, followed: its settings, and its nginx configuration in front of a real server."""

import os
import re
import shutil
import ssl
import subprocess

import pytest

from tests.support.client import Client
from tests.support.redis import free_port, is_listening
from tests.support.server import ROOT, Server, wait_for

GUIDE = (ROOT / "docs" / "hosting" / "https.md").read_text()
SELF_SIGN = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1"


@pytest.fixture(scope="module")
def site(start_shared_server, tmp_path_factory):
    if not shutil.which("nginx") and not os.environ.get("CI"):
        pytest.skip("nginx is not on PATH")
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    server = start_shared_server(JOURNEY_URL=f"https://127.0.0.1:{port}", JOURNEY_STARTS_PER_HOUR=1)
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*SELF_SIGN.split(), *files], cwd=folder, check=True, capture_output=True)

    config = re.search(r"```nginx\n(.*?)```", GUIDE, re.DOTALL)[1]
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "listen 80": f"listen unix:{folder}/http",
        "127.0.0.1:8000": f"127.0.0.1:{server.port}",
        "/etc/letsencrypt/live/intake.example": str(folder),
    }.items():
        assert theirs in config
        config = config.replace(theirs, ours)
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; pid {folder}/pid; events {{}} http {{ access_log off; {paths} {config} }}"
    )
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            wait_for(lambda: is_listening(port) or nginx.poll() is not None, "nginx to start")
            server.tls = ssl.create_default_context(cafile=folder / "fullchain.pem")
            yield server
        finally:
            nginx.terminate()


def visitor(site, address):
    return Client(site.env["JOURNEY_URL"], ssl=site.tls, local_addr=(address, 0))


async def test_an_interview_runs_over_https_and_a_secure_websocket(site):
    async with visitor(site, "127.0.0.2") as client:
        path = await client.start_interview()
        tab = await client.open(path)
        await client.send(path, "Acme")
        await tab.until(lambda: "1 of 12" in tab.page.find("#panel").text)
        assert {cookie.key for cookie in client.http.cookie_jar if cookie["secure"]} == {
            "csrftoken",
            "journey_guest",
        }
        assert (await client.get(path)).headers["Strict-Transport-Security"] == "max-age=31536000"


async def test_limits_count_the_visitors_own_address_whatever_they_claim(site):
    async def start(address, claimed):
        async with visitor(site, address) as client:
            await client.get("/j/onboarding/")
            return (await client.post("/j/onboarding/", headers={"X-Forwarded-For": claimed})).status

    assert await start("127.0.0.3", "203.0.113.1") == 302
    assert await start("127.0.0.3", "203.0.113.2") == 429
    assert await start("127.0.0.4", "203.0.113.1") == 302


async def test_plain_http_is_sent_to_the_site_except_for_the_health_check(site):
    async with Client(site.url, local_addr=("127.0.0.5", 0)) as stranger:
        response = await stranger.get("/admin/", headers={"X-Forwarded-Proto": "https"})
        assert (response.status, response.headers["Location"]) == (301, site.env["JOURNEY_URL"] + "/admin/")
        assert (await stranger.get("/healthz")).status == 200


def test_djangos_deployment_check_passes_with_an_https_address_and_not_without(own_database):
    def check(**env):
        with Server(DATABASE_URL=own_database, **env) as server:
            return server.attempt("check", "--deploy", "--fail-level", "WARNING")

    assert "no issues" in check(JOURNEY_URL=re.search(r"JOURNEY_URL=(\S+)", GUIDE)[1]).stdout
    assert "SESSION_COOKIE_SECURE" in check().stderr
