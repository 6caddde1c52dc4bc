"""Importing this puts Twisted on uvloop. It must come before Daphne, which would pick asyncio's own loop."""

import asyncio
from typing import Any

import twisted.internet
import uvloop
from twisted.internet import asyncioreactor

loop = uvloop.new_event_loop()
asyncio.set_event_loop(loop)
asyncioreactor.install(loop)
reactor: Any = twisted.internet.reactor
