"""Follows docs/projects.md and docs/testing.md: a built wheel, a new environment and a new project."""

import re
import subprocess
from contextlib import contextmanager

import psycopg
import pytest

from chat.testing import Hold, ToolUse, Turn
from tests.docs.installing import Installed
from tests.support.client import PASSWORD, Client
from tests.support.database import administer, database_url
from tests.support.docs import example
from tests.support.redis import free_port, is_listening
from tests.support.server import wait_for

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
DATABASES["default"] |= {{"NAME": "mysite", "HOST": "{host}", "USER": "{user}", "ATOMIC_REQUESTS": True}}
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


class Project(Installed):
    def append(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (self.folder / path).open("a") as file:
            file.write(f"\n{text}")

    @contextmanager
    def serving(self, **env):
        port = free_port()
        command = [self.python, "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}"]
        with subprocess.Popen(command, cwd=self.folder, env={**self.env, **env}) as server:
            try:
                wait_for(lambda: is_listening(port), "runserver")
                yield f"http://127.0.0.1:{port}"
            finally:
                server.kill()


@pytest.fixture(scope="module")
def project(tmp_path_factory, django_db_setup):
    project = Project(tmp_path_factory.mktemp("mysite"), "pytest-django")
    project.run("-m", "django", "startproject", "mysite", ".")
    for name in ["settings.py", "urls.py", "asgi.py", "agents.py"]:
        project.append(f"mysite/{name}", example("projects.md", name))
    project.append(
        "mysite/settings.py", THE_PROJECTS_OWN.format(**psycopg.conninfo.conninfo_to_dict(database_url("x")))
    )
    project.append(
        "mysite/urls.py", 'urlpatterns += [path("accounts/", include("django.contrib.auth.urls"))]'
    )
    project.append("members/models.py", MEMBERS)
    project.append("members/__init__.py", "")
    project.append("templates/chat/base.html", BRANDING)
    project.append("templates/registration/login.html", "{% csrf_token %}")
    administer("CREATE DATABASE mysite")
    project.run("manage.py", "makemigrations", "members")
    yield project
    administer("DROP DATABASE mysite WITH (FORCE)")


async def test_an_outside_agent_streams_under_a_prefix_for_the_projects_own_user(project, claude):
    project.run("manage.py", "migrate")
    member = "Member(email='baker@example.org', is_staff=True, is_superuser=True)"
    project.run("manage.py", "shell", "-c", f"m = {member}; m.set_password({PASSWORD!r}); m.save()")
    token = project.run("manage.py", "create_token", "baker@example.org").splitlines()[-1]
    claude.add(
        ToolUse("my_address"), Turn("It is", hold := Hold(), " yours."), "Your address", lambda _: "Hello."
    )

    with project.serving(ANTHROPIC_API_KEY=claude.api_key, ANTHROPIC_BASE_URL=claude.url) as url:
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
    for command in [["migrate"], ["import_journey", "intake.json"]]:
        project.run("manage.py", *command, "--settings", "mysite.everything")

    with project.serving(DJANGO_SETTINGS_MODULE="mysite.everything") as url:
        async with Client(url) as guest:
            await guest.get("/help/j/intake/")
            path = (await guest.post("/help/j/intake/", htmx=False)).headers["Location"]
            tab = await guest.open(path)
            await guest.send(path, "Acme")

            await tab.until(lambda: "Confirm" in tab.page.find("main").text)
            assert (await guest.get("/pages/")).status == 200


def test_the_agent_is_tested_with_the_fixture(project):
    for name in ["conftest.py", "test_shop.py"]:
        project.append(name, example("testing.md", name))

    assert "1 passed" in project.run("-m", "pytest", "--ds", "mysite.settings", "test_shop.py")


def test_a_failure_prints_the_conversation(project):
    project.append("conftest.py", example("testing.md", "conftest.py"))
    project.append("test_wrong.py", example("testing.md", "test_shop.py").replace('== "It is', '== "It was'))

    output = project.run("-m", "pytest", "--ds", "mysite.settings", "test_wrong.py", succeeds=False)

    assert re.search(r"Conversation with shop -+\n> Which address.*\nIt is .*\n\nmy_address\(", output)


def test_a_project_that_has_only_added_the_app_is_told_what_else_to_add(project):
    project.run("-m", "django", "startproject", "bare")
    project.append("bare/bare/settings.py", 'INSTALLED_APPS += ["chat"]')
    first = project.run("bare/manage.py", "check", succeeds=False)
    project.append("bare/bare/settings.py", 'INSTALLED_APPS += ["procrastinate.contrib.django"]')
    project.append("bare/bare/settings.py", 'ASGI_APPLICATION = "bare.asgi.application"')

    second = project.run("bare/manage.py", "check", succeeds=False)

    assert "Add 'procrastinate.contrib.django' to INSTALLED_APPS" in first
    assert all(
        words in second for words in ["PostgreSQL, not SQLite", "include('chat.urls')", "ChatApplication"]
    )
