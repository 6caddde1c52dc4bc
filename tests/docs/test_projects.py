"""Follows the developer's tutorial and docs/developers/projects.md, each in a new Django project, and runs
the example shop's tests.

They share this module so that the wheel and its dependencies are installed and compiled only once.
"""

import os
import re
import shutil

import pytest

from chat.testing import Hold, ToolUse, Turn
from journey.postgres import binaries
from tests.docs.installing import Installed
from tests.support.browser import NO_CHROMIUM
from tests.support.client import PASSWORD, Client
from tests.support.database import administer
from tests.support.docs import blocks, example
from tests.support.dom import parse
from tests.support.server import ROOT

RUNSERVER = "python manage.py runserver"
MEMBERS = """
import uuid
from django.contrib.auth.models import AbstractBaseUser, BaseUserManager, PermissionsMixin
from django.db import models

class Member(AbstractBaseUser, PermissionsMixin):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(unique=True)
    is_staff = models.BooleanField(default=False)
    USERNAME_FIELD = "email"
    objects = BaseUserManager()
"""
THE_PROJECTS_OWN = """
INSTALLED_APPS += ["members"]
AUTH_USER_MODEL = "members.Member"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
TEMPLATES[0]["DIRS"] = [BASE_DIR / "templates"]
DATABASES["default"] |= {"ATOMIC_REQUESTS": True}
MIDDLEWARE = ["django.middleware.gzip.GZipMiddleware", *MIDDLEWARE]
"""
EVERYTHING = """
from mysite.settings import *
INSTALLED_APPS += ["chat.interview", "chat.editor"]
JOURNEY_AGENTS += ["chat.interview.agent.Interviewer", "chat.editor.agent.Editor"]
ROOT_URLCONF = "mysite.all_urls"
"""
ALL_URLS = """
from mysite.urls import *
urlpatterns += [path("help/", include("chat.interview.urls")), path("pages/", include("chat.editor.urls"))]
"""
BRANDING = '{% extends "chat/base.html" %}{% block brand %}The Bakery{% endblock %}'


@pytest.fixture(scope="module")
def installed(tmp_path_factory, django_db_setup):
    return Installed(tmp_path_factory.mktemp("installed"), "pytest-django")


@pytest.fixture(scope="module")
def bakery(installed, tmp_path_factory):
    """The tutorial, followed up to its last command, which is kept as `runserver`."""
    bakery = installed.at(tmp_path_factory.mktemp("bakery"))
    bakery.env["PATH"] += f":{binaries.clients('createdb')[0].parent}"
    bakery.env["PYTEST_ADDOPTS"] = "--reuse-db"  # A later test runs pytest again.
    (_, install), *steps, (_, bakery.runserver) = blocks("developers/tutorial.md")
    assert install.endswith('pip install "journey @ git+REPOSITORY_URL" pytest-django\n')
    # The how-to's test is run by the tutorial's own `pytest`, which saves making a second test database.
    steps.insert(1, *blocks("developers/testing.md"))
    bakery.printed = ""
    for path, text in steps:
        if path:
            bakery.append(path, text)
        else:
            bakery.printed += bakery.run(text)
    yield bakery
    administer("DROP DATABASE bakery WITH (FORCE)", "DROP DATABASE test_bakery WITH (FORCE)")


def test_the_tutorials_agent_passes_its_tests_with_no_key(bakery):
    assert "ANTHROPIC_API_KEY" not in bakery.env and " 2 passed" in bakery.printed


async def test_the_tutorials_agent_takes_an_order_on_its_own_page(bakery, claude):
    sunday, monday = ({"loaf": "rye", "day": day} for day in ["2027-02-28", "2027-03-01"])
    claude.add(ToolUse("place_order", sunday), ToolUse("ask_day", {"question": "Which day?"}))
    runserver = bakery.runserver.replace("YOUR_KEY", claude.api_key)
    bakery.append("mysite/settings.py", 'JOURNEY_TITLE_MODEL = "none"')  # Its call would race the script.

    with bakery.serving(runserver, ANTHROPIC_BASE_URL=claude.url) as url:
        async with Client(url) as client:
            await client.get(sign_in := (await client.get("/")).headers["Location"])
            await client.post(sign_in, {"username": "baker", "password": "change-me"}, htmx=False)
            frame = parse((await client.get("/")).text).find("iframe").attributes["src"]
            assert ">Start<" in (await client.get(frame)).text
            framed = (await client.post(frame, htmx=False)).headers["Location"]
            tab = await client.open(framed)
            await client.send(framed.partition("?")[0], "One rye for Sunday, please.")
            card = await tab.until(lambda: tab.page.find("#messages").find(".card"))
            assert "closed on Sundays" in claude.prompts[1].results[0].text

            claude.add(ToolUse("place_order", monday), "Ordered.")
            await client.post(card.attributes["action"], {"day": "2027-03-01"})
            approval = await tab.until(lambda: tab.page.find(".approval"))
            assert "Which day? 2027-03-01" in tab.page.find("#messages").text
            assert "Order a rye loaf for 2027-03-01?" in approval.text
            await client.post(approval.attributes["action"], {"decision": "approve"})
            await tab.shows("Ordered.")

            home = parse((await client.get("/")).text)
            assert [order.text for order in home.all("li")] == ["rye on March 1, 2027"]
            assert (await client.get(home.find("iframe").attributes["src"])).headers["Location"] == framed


def test_without_the_approval_the_tutorials_test_fails_and_prints_the_conversation(bakery):
    agents = bakery.folder / "bakery/agents.py"
    written = agents.read_text()
    agents.write_text(written.replace("needs_approval=True, summary=describe_order", ""))

    output = bakery.run("pytest --ds mysite.settings bakery/test_counter.py", succeeds=False)

    agents.write_text(written)
    assert re.search(r"Conversation with counter -+\n> One rye, please.\n(.*\n)+place_order\(", output)


@pytest.fixture(scope="module")
def project(installed, tmp_path_factory):
    project = installed.at(tmp_path_factory.mktemp("mysite"))
    project.run("django-admin startproject mysite .")
    for name in ["settings.py", "urls.py", "asgi.py", "agents.py"]:
        project.append(f"mysite/{name}", example("developers/projects.md", name))
    project.append("mysite/settings.py", THE_PROJECTS_OWN)
    project.append(
        "mysite/urls.py", 'urlpatterns += [path("accounts/", include("django.contrib.auth.urls"))]'
    )
    project.append("members/models.py", MEMBERS)
    project.append("members/__init__.py", "")
    project.append("templates/chat/base.html", BRANDING)
    project.append("templates/registration/login.html", "{% csrf_token %}")
    administer("CREATE DATABASE mysite")
    project.run("python manage.py makemigrations members")
    yield project
    administer("DROP DATABASE mysite WITH (FORCE)")


async def test_an_outside_agent_streams_under_a_prefix_for_the_projects_own_user(project, claude):
    project.run("python manage.py migrate")
    member = "Member(email='baker@example.org', is_staff=True, is_superuser=True)"
    project.run(f'python manage.py shell -c "m = {member}; m.set_password({PASSWORD!r}); m.save()"')
    token = project.run("python manage.py create_token baker@example.org").splitlines()[-1]
    claude.add(
        ToolUse("my_address"), Turn("It is", hold := Hold(), " yours."), "Your address", lambda _: "Hello."
    )

    with project.serving(RUNSERVER, ANTHROPIC_API_KEY=claude.api_key, ANTHROPIC_BASE_URL=claude.url) as url:
        async with Client(url) as client:
            await client.sign_in("baker@example.org")
            assert "The Bakery" in (await client.get("/help/")).text
            path = (await client.post("/help/new/shop/", htmx=False)).headers["Location"]
            tab = await client.open(path)
            await client.send(path, "My address?")
            await tab.shows("It is", working=True)
            hold.release()
            await tab.until(lambda: tab.page.find("#title").text == "Your address")

            assert tab.socket_path.startswith("/help/ws/") and tab.replies == ["It is yours."]
            assert claude.prompts[1].results[0].text == "baker@example.org"
            for address in re.findall(r'"(/static/[^"]+)"', (await client.get(path)).text):
                assert (await client.get(address)).status == 200, address
            assert (
                "It is yours."
                in (await client.get(f"/admin/chat/conversation/{path.split('/')[3]}/change/")).text
            )
            assert "chat/css" not in (await client.get("/admin/")).text
            body = {"id": "1", "messages": [{"role": "user", "parts": [{"type": "text", "text": "Hi"}]}]}
            headers = {"Authorization": f"Bearer {token}"}
            stream = await client.request("POST", "/help/api/chat", json=body, headers=headers)
            assert '"Hello."' in stream.text and stream.headers["Content-Encoding"] == "identity"


async def test_interviews_and_the_site_editor_can_be_added_too(project):
    project.append("mysite/everything.py", EVERYTHING)
    project.append("mysite/all_urls.py", ALL_URLS)
    project.append(
        "intake.json", '{"slug": "intake", "title": "Intake", "questions": [{"key": "a", "question": "A?"}]}'
    )
    for command in ["migrate", "import_journey intake.json"]:
        project.run(f"python manage.py {command} --settings mysite.everything")

    with project.serving(RUNSERVER, DJANGO_SETTINGS_MODULE="mysite.everything") as url:
        async with Client(url) as guest:
            await guest.get("/help/j/intake/")
            path = (await guest.post("/help/j/intake/", htmx=False)).headers["Location"]
            tab = await guest.open(path)
            await guest.send(path, "Acme")

            await tab.until(lambda: "Confirm" in tab.page.find("main").text)
            assert (await guest.get("/pages/")).status == 200


def test_a_project_that_has_only_added_the_app_is_told_what_else_to_add(project):
    project.run("django-admin startproject bare")
    project.append("bare/bare/settings.py", 'INSTALLED_APPS += ["chat"]')
    first = project.run("python bare/manage.py check", succeeds=False)
    project.append("bare/bare/settings.py", 'INSTALLED_APPS += ["procrastinate.contrib.django"]')
    project.append("bare/bare/settings.py", 'ASGI_APPLICATION = "bare.asgi.application"')

    second = project.run("python bare/manage.py check", succeeds=False)

    assert "Add 'procrastinate.contrib.django' to INSTALLED_APPS" in first
    assert all(
        words in second for words in ["PostgreSQL, not SQLite", "include('chat.urls')", "ChatApplication"]
    )


def test_the_example_shops_tests_pass_with_no_key(installed, tmp_path):
    """It comes last, so that the others show that Journey needs none of what it installs."""
    if not (shutil.which("chromium-headless-shell") or shutil.which("chromium") or os.environ.get("CI")):
        pytest.skip(NO_CHROMIUM)
    shutil.copytree(ROOT / "examples/shop", tmp_path, dirs_exist_ok=True)
    installed.install("playwright", extras="[mcp]")
    # A first import compiles, which on a busy machine takes longer than a server has to list its tools.
    installed.run("python -c 'import anthropic, mcp.server.mcpserver'")

    assert "6 passed" in installed.at(tmp_path).run("pytest --tb=short --show-capture=no")
