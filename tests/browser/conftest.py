"""Two servers for all browser tests, since each takes seconds to start: one with a model and one without."""

import pytest

from tests.support.database import cloned_database
from tests.support.node import npm_install
from tests.support.server import Server

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


@pytest.fixture(scope="package")
def site(django_db_setup, _stand_in):
    model = {"ANTHROPIC_API_KEY": _stand_in.api_key, "ANTHROPIC_BASE_URL": _stand_in.url}
    with (
        cloned_database() as url,
        Server(
            DATABASE_URL=url,
            JOURNEY_STARTS_PER_HOUR=0,
            JOURNEY_RETRY_SECONDS=0.02,
            DJANGO_SETTINGS_MODULE="tests.browser.settings",
            **model,
        ) as server,
    ):
        yield server.start()


@pytest.fixture(scope="package")
def guided_site(django_db_setup):
    with cloned_database() as url, Server(DATABASE_URL=url, JOURNEY_STARTS_PER_HOUR=0) as server:
        yield server.start()


@pytest.fixture(scope="package")
def audit():
    axe = (npm_install("axe-core@4.14.1") / "node_modules/axe-core/axe.min.js").read_text()

    def audit(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(axe)
        for scheme, rules in [("dark", ["color-contrast"]), ("light", WCAG_22_AA)]:
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            result = page.evaluate("(runOnly) => axe.run({ runOnly, resultTypes: ['violations'] })", rules)
            found = [(rule["id"], node["html"]) for rule in result["violations"] for node in rule["nodes"]]
            assert result["passes"] and found == [], (page.url, scheme)

    return audit
