from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.utils import timezone

from journey.accounts.first_admin import issue_link
from journey.models import FirstAdminLink

pytestmark = pytest.mark.django_db


def account(username="admin", password="a long way round"):
    return {"username": username, "password1": password, "password2": password}


def test_the_link_creates_an_admin_and_signs_them_in(client):
    assert client.post(issue_link(), account()).url == "/manage/"
    assert User.objects.get().is_superuser
    assert client.get("/admin/").status_code == 200


def test_opening_the_link_does_not_use_it_up(client):
    link = issue_link()
    assert "Create admin" in client.get(link).text
    assert client.post(link, account()).status_code == 302


def test_a_weak_password_is_refused_and_the_link_still_works(client):
    link = issue_link()
    assert "too common" in client.post(link, account(password="password")).text
    assert client.post(link, account()).status_code == 302


def test_the_secret_is_not_stored():
    secret = issue_link().split("/")[2]
    assert secret not in str(FirstAdminLink.objects.values().get())


def test_the_link_works_once_even_if_its_admin_is_deleted(client):
    link = issue_link()
    client.post(link, account())
    User.objects.all().delete()
    assert client.post(link, account()).status_code == 404


def test_the_link_expires(client):
    link = issue_link()
    FirstAdminLink.objects.update(expires_at=timezone.now())
    assert client.post(link, account()).status_code == 404


def test_a_new_link_replaces_the_last(client):
    old, new = issue_link(), issue_link()
    assert client.get(old).status_code == 404
    assert client.get(new).status_code == 200


def test_an_admin_made_another_way_ends_the_link_and_those_to_come(client):
    link = issue_link()
    User.objects.create_superuser("existing")
    response = client.post(link, account())
    assert response.status_code == 404
    assert "already has an admin" in response.text
    assert issue_link() is None


@pytest.mark.django_db(transaction=True)
def test_simultaneous_submissions_create_one_admin():
    link = issue_link()

    def submit(number):
        try:
            return Client().post(link, account(f"admin{number}")).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(submit, range(3))) == [302, 404, 404]
    assert User.objects.count() == 1
