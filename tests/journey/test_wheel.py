import re
import sys
import zipfile
from urllib.request import urlopen

from hatchling.builders.wheel import WheelBuilder

from journey.postgres import conda
from tests.docs.installing import Installed
from tests.support.client import Client
from tests.support.server import ROOT, Server

NEWEST_PYTHON, NEWEST_DJANGO = "3.15", "6.1"


def test_a_wheel_serves_pages_and_static_files_outside_the_checkout(own_database, tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "site-packages"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    command = [sys.executable, "-c", "from journey.cli import main; main()"]
    env = {"PYTHONPATH": installed, "JOURNEY_DATA_DIR": None, "XDG_DATA_HOME": tmp_path}

    with Server(command=command, DATABASE_URL=own_database, **env) as server:
        server.start()
        # Only an installed Journey keeps its data there, so the checkout is not what is running.
        assert (tmp_path / "journey" / "secret_key").exists()
        for path in ["/j/onboarding/", "/admin/login/", re.search(r"/first-admin/\S+", server.output)[0]]:
            with urlopen(server.url + path) as page:
                assets = re.findall(r'"(/static/[^"]+)"', page.read().decode())
            assert assets
            for asset in assets:
                with urlopen(server.url + asset) as response:
                    assert response.read()


async def test_the_newest_python_and_django_start_a_private_postgres_and_take_an_answer(db, tmp_path):
    installed = Installed(tmp_path, base_python=conda.fetch("python", NEWEST_PYTHON) / "python")
    assert installed.run("django-admin --version").startswith(f"{NEWEST_DJANGO}.")

    with Server(command=[tmp_path / "env/bin/journey"], DATABASE_URL=None, PYTHONPATH=None) as server:
        assert "There is none yet" in server.run("doctor", "--no-model")
        server.start()
        async with Client(server.url) as client:
            path = await client.start_interview()
            tab = await client.open(path)
            await client.send(path, "Acme")
            await tab.until(lambda: "Company name: Acme" in tab.page.text)
        assert "Acme" in server.run("export_answers", "onboarding", "--format", "csv")
