"""The whole shop in Chromium, on a real server, with a stand-in for the model's API."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from django.db import connection
from playwright.sync_api import expect, sync_playwright
from shop.models import Order, Stockist

from chat.testing import HttpError, StandIn, ToolUse


@pytest.fixture
def claude():
    with StandIn() as stand_in:
        yield stand_in
    assert stand_in.rejections == []


@pytest.fixture
def site(transactional_db, claude):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    env = {"ANTHROPIC_API_KEY": claude.api_key, "ANTHROPIC_BASE_URL": claude.url}
    env["PGDATABASE"] = connection.settings_dict["NAME"]
    command = [sys.executable, "manage.py", "runserver", "--noreload", str(address[1])]
    with subprocess.Popen(command, cwd=Path(__file__).parent, env=os.environ | env) as server:
        try:
            while server.poll() is None and not is_listening(address):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            server.kill()


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def say(frame, text):
    frame.get_by_role("textbox", name="Message").fill(text)
    frame.get_by_role("button", name="Send").click()


def tap(frame, name):
    frame.get_by_role("button", name=name).click()


def sign_in(page, url, username):
    page.goto(url)
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill("password")
    tap(page, "Sign in")


def test_a_guest_gets_help_and_applies_to_stock_the_tea(site, claude, admin_user, django_user_model):
    django_user_model.objects.create_user("customer", password="password")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        guest, staff = browser.new_page(), browser.new_page()
        guest.goto(site)
        tap(guest, "Buy tea")
        chat, order_page = guest.frame_locator("iframe"), guest.url
        page = chat.locator("main")

        claude.add(ToolUse("courier_book_delivery"), lambda prompt: prompt.results[0].text)
        say(chat, "Can I choose when it comes?")
        tap(chat, "Approve")
        tap(chat, "Evening")
        expect(page).to_contain_text("Booked: Evening.")

        claude.reset(ToolUse("hand_to_staff", {"reason": "Wants it gift-wrapped."}))
        say(chat, "Can a person wrap it?")
        expect(page).to_contain_text("Waiting for a member of staff")
        sign_in(staff, f"{site}/help/staff/", "admin")
        staff.get_by_role("link", name="Wants it gift-wrapped.").click()
        tap(staff, "Take this chat")
        say(staff, "Wrapped, with a bow.")
        expect(page).to_contain_text("Wrapped, with a bow.")
        tap(staff, "Hand back")
        expect(staff.locator("main")).to_contain_text("Nobody is waiting")

        staff.goto(f"{site}/admin/shop/order/{order_page.split('/')[-2]}/change/")
        staff.get_by_label("Status").select_option("shipped")
        staff.get_by_role("button", name="Save", exact=True).click()
        expect(page).to_contain_text("Your order has shipped.")

        sign_in(guest, f"{site}/accounts/login/?next={order_page}", "customer")
        expect(page).to_contain_text("Wrapped, with a bow.")

        guest.goto(site)
        tap(guest, "Buy tea")
        claude.add(ToolUse("refund"), "It is refunded.")
        say(chat, "I ordered twice")
        tap(chat, "Approve")
        expect(page).to_contain_text("It is refunded.")

        claude.add(lambda prompt: HttpError(401))  # With the model away, the questions are asked as written.
        guest.goto(site)
        tap(guest, "Stock our tea")
        say(guest, "Leaf & Pot")
        tap(guest, "Skip")
        tap(guest, "Confirm")
        expect(guest.get_by_role("button", name="Confirm")).to_have_count(0)

    assert sorted(Order.objects.values_list("status", flat=True)) == ["refunded", "shipped"]
    assert [*Stockist.objects.values_list("name", "boxes", "opens_on")] == [("Leaf & Pot", 10, None)]
