"""A host project's page, with its own styles, htmx and strict CSP, and two chats."""

from django.http import HttpResponse
from django.template import RequestContext, Template
from django.urls import include, path

from chat import conversations

PAGE = """{% load chat static %}<!doctype html>
<html lang="en"><title>A shop</title><meta name="viewport" content="width=device-width">
<style nonce="host">
  body { max-width: 40rem; margin: 1rem auto; padding: 0 1rem; font-family: serif; }
  .card, .button, textarea { color: rgb(200, 0, 0); }
</style>
<meta name="htmx-config" content='{"includeIndicatorCSS":false}'>
<script nonce="host" src="{% static 'chat/vendor/htmx.min.js' %}"></script>
<main>
  <h1>Order 7</h1><p id="messages" class="card">The host's own.</p>
  <button hx-get="/host/stock/" hx-target="#messages">Check stock</button>
  {% chat chat %}
  {% chat "desk" mode="launcher" label="Help" order=8 %}
</main>"""
POLICY = (
    "default-src 'none'; script-src 'nonce-host'; style-src 'nonce-host'; "
    "connect-src 'self'; frame-src 'self'"
)


def page(request, key):
    context = {"chat": conversations.start("desk", key=key), "csp_nonce": "host"}
    html = Template(PAGE).render(RequestContext(request, context))
    return HttpResponse(html, headers={"Content-Security-Policy": POLICY})


urlpatterns = [
    path("host/stock/", lambda request: HttpResponse("In stock.")),
    path("host/<key>/", page),
    path("", include("journey.urls")),
]
