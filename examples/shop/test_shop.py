from datetime import date

import pytest
from shop.models import Order, Stockist

from chat import conversations
from chat.testing import ToolUse


@pytest.fixture
def order(transactional_db):
    return Order.objects.create()


def test_a_refund_waits_for_a_yes(order, talk_to, model):
    talk = talk_to(order.chat())
    model.add(ToolUse("refund"), "It is on its way back to you.")

    talk.say("I want my money back")
    assert Order.objects.get().status == "paid"

    talk.approve()
    assert Order.objects.get().status == "refunded"


def test_shipping_is_announced_once_with_no_model_call(order, model):
    order.status = "shipped"
    order.save()
    order.save()

    assert [(m.role, m.text) for m in order.chat().messages()] == [("site", "Your order has **shipped**.")]
    assert model.requests == []


def test_staff_take_over_and_the_model_learns_what_they_said(order, talk_to, model, admin_user):
    talk = talk_to(order.chat())
    model.add(ToolUse("hand_to_staff", {"reason": "A broken jar."}), "Glad that is settled.")

    talk.say("My jar is broken")
    talk.reply_as(admin_user, "A new one is in the post.")
    talk.chat.hand_back()
    talk.say("Thanks")

    assert "admin: A new one is in the post." in talk.shown
    assert any("A new one is in the post." in note for note in model.requests[-1].notes)


def test_the_courier_asks_when_to_come(order, talk_to, model):
    talk = talk_to(order.chat())
    model.add(ToolUse("courier_book_delivery"), lambda prompt: prompt.results[0].text)

    talk.say("Book my delivery")
    talk.approve()
    talk.tap("Evening")

    assert talk.shown[-2:] == ["? When are you at home?", "Booked: Evening."]


def test_the_intake_fills_a_stockist(client, admin_user, talk_to, guided):
    client.force_login(admin_user)
    page = client.post("/stock-us/", follow=True).request["PATH_INFO"]
    talk = talk_to(conversations.get(page.split("/")[-2]))

    talk.say("Leaf & Pot")
    talk.say("2031-03-04")
    talk.confirm()

    assert [*Stockist.objects.values_list("name", "boxes", "opens_on")] == [
        ("Leaf & Pot", 10, date(2031, 3, 4))
    ]
