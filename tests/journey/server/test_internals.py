import sys
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from tests.support.docs import ROOT
from tests.support.server import Server

# In a process of its own, since importing the server installs Twisted's reactor.
WITH_A_CHANGED_LIBRARY = """
import journey.server.reactor, autobahn.websocket.compress, daphne.server, twisted.web.http
autobahn.websocket.compress.PerMessageDeflate.decompress_message_data = lambda self, data: data
del daphne.server.Server.kill_all_applications
twisted.web.http.Request.__init__ = lambda self, channel, queued=False: None  # As before Twisted 25.5.
import tests.journey.server.streamer
"""


def test_the_server_does_not_start_on_libraries_that_lack_what_it_needs():
    with Server(command=[sys.executable, "-c", WITH_A_CHANGED_LIBRARY]) as server:
        result = server.attempt("--fail")

    assert "running at" not in result.stdout
    assert f"twisted {version('twisted')}" in result.stderr
    assert "lack Server.kill_all_applications, Request(parsePOSTFormSubmission), a limit on" in result.stderr


@pytest.mark.parametrize("name", ["daphne", "twisted", "autobahn"])
def test_a_library_whose_internals_are_used_is_bounded_both_ways(name):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [bounds] = [wanted.specifier for wanted in map(Requirement, listed) if wanted.name == name]

    assert {bound.operator for bound in bounds} == {">=", "<"} and version(name) in bounds
