"""Holds the reference's settings-and-limits.md and python-api.md to the code, in both directions."""

import re
from importlib import import_module
from pkgutil import resolve_name

from django.conf import settings
from django.core.management import get_commands, load_command_class
from django.urls import get_resolver

from chat.conf import DEFAULTS
from tests.support.server import ROOT
from tests.web.views.test_routes import all_routes

MB = 1024 * 1024
LIMITS = {
    "Message length": "chat.engine.access.text_limits:MAX_MESSAGE_LENGTH",
    "Queued messages": "chat.engine.access.text_limits:MAX_QUEUED",
    "Queued length": "chat.engine.access.text_limits:MAX_QUEUED_LENGTH",
    "A guest's messages": "chat.engine.access.text_limits:MAX_GUEST_MESSAGES",
    "A guest's text": "chat.engine.access.text_limits:MAX_GUEST_LENGTH",
    "Waiting requests": "journey.server.throttle:MAX_WAITING_REQUESTS",
    "Wait for a turn": "journey.server.throttle:MAX_WAIT_SECONDS",
    "Edits": "chat.interview.respondent.commands:MAX_EDITS_A_DAY",
    "Form fields": settings.DATA_UPLOAD_MAX_NUMBER_FIELDS,
    "API values": "chat.web.api.endpoints:MAX_VALUES",
    "API messages": "chat.web.api.body:MAX_MESSAGES",
    "Card output": "chat.web.api.body:MAX_OUTPUT_LENGTH",
    "Image side": "chat.engine.files.images:MAX_SIDE",
    "Decoded size": "chat.engine.files.images:MAX_DECODED_BYTES",
    "Confirms": "chat.interview.respondent.commands:MAX_CONFIRMS_A_DAY",
    "Correction events": "chat.interview.outbound.webhooks:MAX_CORRECTIONS_AN_HOUR",
    "Values in a file": "chat.interview.definitions.journey_file:MAX_FILE_VALUES",
    "Pattern length": "chat.interview.question_types.text:MAX_PATTERN_LENGTH",
    "Downloads": "chat.web.views.downloads:MAX_DOWNLOADS_A_MINUTE",
    "Title length": "chat.engine.commands.chat_list:MAX_TITLE_LENGTH",
    "Client's id": "chat.models.clients:MAX_ID_LENGTH",
    "Request size": settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    "Upload size": "journey.server.request_size:LARGEST_UPLOAD",
    "Frame size": "journey.server.websocket:LARGEST_INCOMING_MESSAGE",
    "Processes": "journey.server.workers.parent:MAX_WORKERS",
    "Sockets": "chat.web.live.consumer:MAX_SOCKETS",
    "Sign-in, one account": "journey.accounts.sign_in:TRIES_PER_ACCOUNT",
    "Sign-in, all accounts": "journey.accounts.sign_in:TRIES_PER_NETWORK",
    "Journey file": "chat.interview.definitions.journey_file:MAX_BYTES",
    "Embedding sites": "chat.interview.definitions.origins:MAX_EMBEDDING_SITES",
    "Follow-ups": "chat.interview.question_types.base.probe:MAX_FOLLOW_UPS",
    "Follow-up length": "chat.interview.question_types.base.probe:MAX_FOLLOW_UP_LENGTH",
    "Background notes": "chat.interview.definitions.schema:MAX_BACKGROUND_LENGTH",
    "Questions": "chat.interview.definitions.limits:MAX_QUESTIONS",
    "Items": "chat.interview.definitions.limits:MAX_ITEMS",
    "Group depth": "chat.interview.definitions.limits:MAX_GROUP_DEPTH",
    "Entries": "chat.interview.question_types.group:MAX_ENTRIES",
    "Options": "chat.interview.question_types.base.options:MAX_OPTIONS",
    "Options in all": "chat.interview.definitions.limits:MAX_OPTIONS_IN_ALL",
    "Embedded image": "chat.interview.question_types.base.images:MAX_IMAGE_BYTES",
    "SurveyJS tags": "chat.interview.definitions.importers.surveyjs.sizes:MAX_SURVEY_TAGS",
    "SurveyJS triggers": "chat.interview.definitions.importers.surveyjs.sizes:MAX_SURVEY_RULES",
    "Expression length": "chat.interview.expressions.syntax:MAX_EXPRESSION_LENGTH",
    "Expression depth": "chat.interview.expressions.syntax:MAX_EXPRESSION_DEPTH",
    "Logic in all": "chat.interview.definitions.limits:MAX_LOGIC_LENGTH",
    "Languages": "chat.interview.definitions.schema:MAX_LANGUAGES",
    "Hidden values": "chat.interview.definitions.schema:MAX_HIDDEN_VALUES",
    "Hidden value length": "chat.interview.respondent.admission:MAX_HIDDEN_LENGTH",
    "Simulated sets": "chat.interview.management.arguments:MAX_SIMULATED",
    "Evaluated sets": "chat.interview.management.commands.evaluate:MAX_INTERVIEWS",
    "Workbook": "chat.interview.definitions.importers.workbooks:MAX_WORKBOOK_BYTES",
    "Workbook, unpacked": "chat.interview.definitions.importers.workbooks:MAX_UNPACKED_BYTES",
    "Workbook rows": "chat.interview.definitions.importers.workbooks:MAX_WORKBOOK_ROWS",
    "Workbook cells": "chat.interview.definitions.importers.workbooks:MAX_WORKBOOK_CELLS",
    "Pasted questions": "chat.interview.definitions.importers.pasted:MAX_PASTED_LENGTH",
    "Rules": "chat.interview.workspace.builder.controls.logic:MAX_RULES",
    "Answer filters": "chat.interview.workspace.inbox.filters:MAX_CONDITIONS",
    "Query time": "chat.interview.workspace.asking.tools:MAX_QUERY_SECONDS",
    "Groups compared": "chat.interview.workspace.asking.groups:MAX_COMPARED",
    "Rows in a box": "chat.interview.workspace.asking.counting:MAX_BOX_ROWS",
    "Quotes": "chat.interview.workspace.asking.reading:MAX_QUOTES",
    "Quoted answer": "chat.interview.workspace.asking.reading:MAX_QUOTED_ANSWER_LENGTH",
    "Searched words": "chat.interview.workspace.asking.reading:MAX_SEARCHED_WORDS",
    "Results passed over": "chat.interview.workspace.asking.arguments:MAX_SKIPPED",
    "Query argument": "chat.interview.workspace.asking.arguments:MAX_ARGUMENT_LENGTH",
    "Columns": "chat.interview.workspace.inbox.listing:MAX_COLUMNS",
    "Saved views": "chat.interview.workspace.inbox.listing:MAX_SAVED_VIEWS",
    "Changed at once": "chat.interview.workspace.inbox.triage:MAX_CHANGED_AT_ONCE",
    "Erased at once": "chat.interview.workspace.inbox.triage:MAX_ERASED_AT_ONCE",
    "Tags": "chat.interview.workspace.inbox.triage:MAX_TAGS",
    "Summary tags": "chat.interview.analysis.labels:MAX_SUMMARY_TAGS",
    "Themes": "chat.interview.analysis.labels:MAX_THEMES",
    "Proposed themes": "chat.interview.analysis.labels:MAX_PROPOSED_THEMES",
    "Parts of a theme": "chat.interview.analysis.labels:MAX_THEME_PARTS",
    "Themes an answer": "chat.interview.analysis.theming:MAX_THEMES_AN_ANSWER",
    "Theme or tag name": "chat.interview.models.analyses:MAX_LABEL_LENGTH",
    "Theme or tag description": "chat.interview.models.analyses:MAX_LABEL_DESCRIPTION_LENGTH",
    "Words to theme": "chat.interview.analysis.excerpts:MAX_THEMED_LENGTH",
    "Words to sum up": "chat.interview.analysis.excerpts:MAX_SUMMARISED_LENGTH",
    "Summary length": "chat.interview.analysis.summarising:MAX_SUMMARY_LENGTH",
    "Quote length": "chat.interview.analysis.excerpts:MAX_QUOTE_LENGTH",
    "Unusable replies": "chat.interview.analysis.jobs:MAX_FAILURES_IN_A_ROW",
    "Answers for phrases": "chat.interview.analysis.phrases:MAX_PHRASE_ANSWERS",
    "Notes": "chat.interview.workspace.inbox.interview:MAX_NOTES",
    "Addresses for mail": "chat.interview.workspace.settings_form:MAX_RECIPIENTS",
    "Rules for email": "chat.interview.workspace.mail_rules:MAX_MAIL_RULES",
    "A rule's address": "chat.interview.workspace.mail_rule_form:MAX_ADDRESS_LENGTH",
    "Digest interviews": "chat.interview.outbound.digest_text:MAX_DIGEST_INTERVIEWS",
    "Digest interviews in full": "chat.interview.outbound.digest_text:MAX_DIGEST_IN_FULL",
    "Digest entry": "chat.interview.outbound.digest_text:MAX_DIGEST_ENTRY_LENGTH",
    "Slack answers": "chat.interview.outbound.slack:MAX_SLACK_ANSWERS",
    "Slack answer length": "chat.interview.outbound.slack:MAX_SLACK_ANSWER_LENGTH",
    "Slack message length": "chat.interview.outbound.slack:MAX_SLACK_LENGTH",
    "List size": "chat.interview.invitations.tables:MAX_LIST_BYTES",
    "List rows": "chat.interview.invitations.tables:MAX_LIST_ROWS",
    "List columns": "chat.interview.invitations.tables:MAX_LIST_COLUMNS",
    "Unsent lists": "chat.interview.workspace.inviting.review:MAX_UNSENT_LISTS",
    "Reminders": "chat.interview.invitations.inviting:MAX_REMINDERS",
    "Reminder day": "chat.interview.invitations.inviting:MAX_REMINDER_DAY",
    "Invitation subject": "chat.interview.invitations.inviting:MAX_SUBJECT_LENGTH",
    "Invitation message": "chat.interview.invitations.inviting:MAX_MESSAGE_LENGTH",
    "Asked-for mail, one interview": "chat.interview.respondent.mail.commands:MAX_MAILS_AN_INTERVIEW",
    "Asked-for mail, one address": "chat.interview.respondent.mail.commands:MAX_MAILS_AN_ADDRESS",
    "Asked-for mail, one network": "chat.interview.respondent.mail.commands:MAX_MAILS_A_NETWORK",
    "Asked-for mail, one journey": "chat.interview.respondent.mail.commands:MAX_MAILS_A_JOURNEY",
    "Webhooks": "chat.interview.workspace.webhooks:MAX_WEBHOOKS",
    "Webhook tests": "chat.interview.workspace.webhooks:MAX_TESTS_A_MINUTE",
    "Invitations to colleagues": "chat.interview.workspace.people.invitations:MAX_INVITATIONS_A_DAY",
    "Password resets, one address": "journey.accounts.passwords:RESETS_PER_ADDRESS",
    "Password resets, one network": "journey.accounts.passwords:RESETS_PER_NETWORK",
    "JSON depth": "chat.engine.core.arguments:MAX_DEPTH",
    "Steps": "chat.engine.core.agent:BaseAgent.max_steps",
    "Invalid steps": "chat.engine.core.loop:MAX_INVALID_STEPS",
    "Interruptions": "chat.engine.runs.runner:MAX_ATTEMPTS",
    "Web searches": "chat.engine.providers.anthropic.encoding:MAX_SEARCHES",
    "Report rebuilds": "chat.interview.reports.building:GUEST_REBUILDS",
    "Report failures": "chat.interview.reports.building:GUEST_FAILURES",
    "Chat key": "chat.models.conversations:MAX_KEY_LENGTH",
    "Waiting posts": "chat.engine.commands.posts:MAX_WAITING_POSTS",
    "Events": "chat.engine.commands.posts:MAX_EVENTS_AN_HOUR",
    "Browsers": "chat.engine.commands.guests:MAX_BROWSERS_A_DAY",
    "Progress length": "chat.engine.agents.agent:MAX_PROGRESS_LENGTH",
    "MCP tools": "chat.engine.agents.mcp.listing:MAX_TOOLS",
    "MCP list pages": "chat.engine.agents.mcp.listing:MAX_LIST_PAGES",
    "MCP description": "chat.engine.agents.mcp.listing:MAX_DESCRIPTION_LENGTH",
    "MCP schema": "chat.engine.agents.mcp.listing:MAX_SCHEMA_LENGTH",
    "MCP result": "chat.engine.agents.mcp.results:MAX_RESULT_LENGTH",
    "MCP images": "chat.engine.agents.mcp.results:MAX_IMAGES",
    "MCP questions": "chat.engine.core.running:MAX_TOOL_QUESTIONS",
    "MCP question fields": "chat.engine.agents.mcp.question_form:MAX_FIELDS",
    "MCP question length": "chat.engine.agents.mcp.elicitation:MAX_QUESTION_LENGTH",
    "MCP state": "chat.engine.agents.mcp.elicitation:MAX_STATE_LENGTH",
    "Editor's POST": "chat.editor.tools.sending:MAX_BODY_BYTES",
    "File size": "chat.engine.transcript.uploads:MAX_FILE_BYTES",
    "Files a message": "chat.engine.transcript.uploads:MAX_FILES_A_MESSAGE",
    "Image size": "chat.engine.files.images:MAX_MEGAPIXELS",
    "Time to open a PDF": "chat.engine.files.pdfs:TIMEOUT_SECONDS",
    "Encoded size": "chat.engine.transcript.uploads:MAX_ENCODED_BYTES",
    "Files": "chat.engine.transcript.uploads:MAX_FILES",
    "PDF pages": "chat.engine.transcript.uploads:MAX_PAGES",
    "A guest's PDF pages": "chat.engine.transcript.uploads:MAX_GUEST_PAGES",
    "Text": "chat.engine.transcript.uploads:MAX_TEXT_BYTES",
}
REFUSE_NOBODY = {
    "MAX_ANSWER_BYTES",
    "MAX_BARS",
    "MAX_TURNS_WITHOUT_ANSWER",
    "MAX_INPUTS_A_QUESTION",
    "MAX_INPUTS_WITHOUT_ANSWER",
    "MAX_WAITING",
}


def rows(page, heading=""):
    text = (ROOT / "docs/reference" / page).read_text()
    text = text.partition(f"## {heading}\n")[2].partition("\n## ")[0] if heading else text
    tables = re.findall(r"^\| --- .*\n((?:\|.*\n)+)", text, re.M)
    return [re.split(r" ?(?<!\\)\| ?", line)[1:-1] for table in tables for line in table.splitlines()]


def names_in(cell):
    return re.findall(r"`([^`]+)`", cell)


def source():
    return "".join(
        path.read_text() for package in ["chat", "journey"] for path in (ROOT / package).rglob("*.py")
    )


def test_the_settings():
    in_code = set(
        re.findall(r'"((?:JOURNEY|ANTHROPIC|OPENAI)_[A-Z0-9_]+[A-Z]|DATABASE_URL|REDIS_URL)"', source())
    )

    assert {
        name for row in rows("settings-and-limits.md", "Settings") for name in names_in(row[0])
    } == in_code


def test_their_defaults():
    for names, defaults, _ in rows("settings-and-limits.md", "Settings"):
        for name, default in zip(names_in(names), defaults.split(", "), strict=False):
            value = DEFAULTS.get(name)
            if isinstance(value, int | float) and value is not True:
                assert default == f"{+value:,}", name
            elif isinstance(value, str) and value:
                assert default == f"`{value}`", name


def test_the_commands_and_their_flags():
    usages = [names_in(row[0])[0] for row in rows("settings-and-limits.md", "Commands")]
    ours = {name: app for name, app in get_commands().items() if app.startswith(("chat", "journey"))}

    def flags(name, app):
        return set(load_command_class(app, name).create_parser("", name)._option_string_actions)

    djangos = flags("clearsessions", "django.contrib.sessions") | {"--skip-checks"}
    listed = {
        use.split()[1]: set(re.findall(r"--[\w-]+", use)) for use in usages if use.startswith("journey ")
    }
    assert listed == {name: flags(name, app) - djangos for name, app in ours.items()}
    scripts = {f"bin/{path.name}" for path in (ROOT / "bin").iterdir() if path.is_file() and not path.suffix}
    assert {use.split()[0] for use in usages} == {"journey", *scripts}


def test_the_routes():
    def shape(route):
        return (
            re.sub(r"\(\?P.*\)|<[^>]+>", "<>", route).translate(dict.fromkeys(map(ord, "^$\\"))).lstrip("/")
        )

    in_code = {
        shape(route) for route in all_routes(get_resolver().url_patterns) if not re.match("admin/.", route)
    }

    listed = {shape(name) for row in rows("settings-and-limits.md", "Routes") for name in names_in(row[0])}
    assert listed == in_code | {"ws/c/<>/", "metrics"}


def test_the_limits():
    def number(cell):
        figure, *unit = cell.split()
        return float(figure.replace(",", "")) * {"MB": MB, "kB": 1024}.get(unit[0] if unit else "", 1)

    listed = {row[0]: number(row[1]) for row in rows("settings-and-limits.md", "Limits")}

    assert listed == {name: resolve_name(at) if isinstance(at, str) else at for name, at in LIMITS.items()}
    known = {str(at).partition(":")[2] for at in LIMITS.values()} | REFUSE_NOBODY
    assert set(re.findall(r"^(MAX_\w+) =", source(), re.M)) <= known


def test_the_python_api():
    listed = {
        (names_in(module)[0], name) for module, names, _ in rows("python-api.md") for name in names_in(names)
    }

    assert listed == {(module, name) for module, _ in listed for name in import_module(module).__all__}
