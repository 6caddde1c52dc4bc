"""deploy/Caddyfile in front of a real server. Only its address and the issuer of its certificate differ."""

import os
import shutil
import ssl
import subprocess
from contextlib import suppress
from socket import create_connection

import pytest

from chat.engine.access.visitors import digest
from chat.testing import Hold, Turn
from tests.processes import scenes
from tests.support.client import Client, add_user
from tests.support.redis import free_port
from tests.support.server import ROOT, wait_for

METRICS_TOKEN = "a-token-for-the-monitor"
OPTIONS = """{
    admin off
    default_bind 127.0.0.1
    auto_https disable_redirects
    local_certs
    skip_install_trust
}
"""


@pytest.fixture(scope="module")
def site(start_shared_server, tmp_path_factory):
    if not shutil.which("caddy") and not os.environ.get("CI"):
        pytest.skip("caddy is not on PATH")
    folder, port = tmp_path_factory.mktemp("caddy"), free_port()
    (folder / "Caddyfile").write_text(OPTIONS + (ROOT / "deploy/Caddyfile").read_text())
    with scenes.Model() as model:
        server = start_shared_server(
            **model.env, JOURNEY_URL=f"https://127.0.0.1:{port}", JOURNEY_METRICS_TOKEN=METRICS_TOKEN
        )
        server.model = model
        env = {"DOMAIN": f"127.0.0.1:{port}", "UPSTREAM": f"127.0.0.1:{server.port}", "HOME": str(folder)}

        def has_a_certificate():
            assert caddy.poll() is None
            with suppress(OSError), create_connection(("127.0.0.1", port)) as connection:
                roots = [path.read_text() for path in folder.rglob("root.crt")]
                server.tls = ssl.create_default_context(cadata="".join(roots) or None)
                server.tls.wrap_socket(connection, server_hostname="127.0.0.1").close()
                return True

        with subprocess.Popen([shutil.which("caddy"), "run"], cwd=folder, env=env) as caddy:
            try:
                wait_for(has_a_certificate, "Caddy to start")
                yield server
            finally:
                caddy.kill()


@pytest.fixture
async def client(site):
    async with Client(site.env["JOURNEY_URL"], ssl=site.tls) as client:
        yield client


async def test_half_a_reply_arrives_on_a_secure_websocket_before_the_rest_is_written(site, client):
    await client.sign_in(add_user(site, "ada"))
    scene = await scenes.mid_reply(client, site.model)
    metrics = await client.get("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"})
    assert "journey_runs_active 1.0" in metrics.text and "journey_workers 1.0" in metrics.text
    scene.pause.release()
    await scene.ends_with(scenes.WHOLE)


async def test_a_stream_over_http_is_not_held_back(site, client):
    token = "jny_bo"
    site.query(
        """INSERT INTO chat_token (user_id, name, digest, ending, created_at)
        SELECT id, '', %s, '', now() FROM auth_user WHERE username = %s""",
        digest(token),
        add_user(site, "bo"),
    )
    site.model.turns["Go"] = [Turn("One", hold := Hold(), " two.")]
    options = {"json": {"prompt": "Go"}, "headers": {"Authorization": f"Bearer {token}"}}

    async with client.http.post(f"{client.url}/api/completion", **options) as response:
        assert await response.content.readexactly(3) == b"One"
        hold.release()
        assert await response.content.read() == b" two."


async def test_a_monitor_can_go_round_the_proxy_by_any_name(site):
    headers = {"Authorization": f"Bearer {METRICS_TOKEN}", "Host": "journey:8000"}
    async with Client(site.url) as monitor:
        assert (await monitor.get("/metrics", headers=headers)).status == 200
        assert (await monitor.get("/metrics")).status == 401
