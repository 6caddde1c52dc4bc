"""`journey doctor`, as a host runs it. The checks of the model are in tests/ai."""

from tests.support.redis import free_port
from tests.support.server import Server


def verdicts(result):
    return {line[:20].strip(): line[20:].partition(":")[0] for line in result.stdout.splitlines()}


def test_a_sound_site_passes(server, mailbox, settings):
    smtp = f"smtp://{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    server.env |= {
        "JOURNEY_URL": server.url,
        "JOURNEY_SMTP_URL": smtp,
        "JOURNEY_MAIL_FROM": "desk@example.org",
    }

    result = server.attempt("doctor", "--no-model")

    assert (result.returncode, [*verdicts(result).values()]) == (0, ["ok"] * 5), result.stdout
    assert mailbox.received == []


def test_each_failure_is_named_and_none_hides_the_next():
    nowhere = f"127.0.0.1:{free_port()}"
    env = {"DATABASE_URL": f"postgres://{nowhere}/journey", "JOURNEY_SMTP_URL": f"smtp://{nowhere}"}
    with Server(**env, JOURNEY_URL=f"http://{nowhere}") as site:
        data = site.env["JOURNEY_DATA_DIR"]
        data.mkdir(mode=0o755)
        (data / "secret_key").write_text("x" * 60)
        (data / "secret_key").chmod(0o644)
        (data / "uploads").touch()
        result = site.attempt("doctor", "--no-model")

    assert (result.returncode, [*verdicts(result).values()]) == (1, ["FAILED"] * 5), result.stdout
    assert all(hint in result.stdout for hint in ["DATABASE_URL", "chmod", "JOURNEY_SMTP_URL", "running?"])


def test_before_the_first_start_it_makes_no_database_and_asks_for_a_key():
    with Server(DATABASE_URL=None) as site:
        result = site.attempt("doctor")
        assert not (site.env["JOURNEY_DATA_DIR"] / "postgres").exists()

    assert verdicts(result)["Database"] == "not checked"
    assert result.returncode == 1 and "--no-model" in result.stderr
