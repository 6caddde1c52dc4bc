from playwright.sync_api import expect

from chat.testing import ToolUse, Turn
from tests.browser.driver import Chat, sign_in
from tests.browser.workspace import Workspace

ANSWER_IT = """
from chat.interview import journeys
from chat.interview.models import Analysis, Journey

journeys.publish({"format": 2, "slug": "visits", "title": "Your visit", "questions": [
    {"key": "clinic", "type": "choice", "question": "Which clinic?", "options": ["North", "Harbour"]},
    {"key": "rating", "type": "scale", "style": "nps", "question": "Would you recommend us?"},
    {"key": "why", "question": "What could be better?"},
]})
for clinic, rating, why in [
    ("North", "9", "Nothing, the nurse was lovely"),
    ("North", "10", "More chairs in the hall"),
    ("North", "7", "It was hard to park nearby"),
    ("Harbour", "3", "I waited two hours past my time"),
    ("Harbour", "5", "Nobody answers the phone"),
]:
    chat = journeys.start("visits", prefill={"clinic": clinic, "rating": rating, "why": why})
    analysis, _ = Analysis.objects.get_or_create(journey=Journey.objects.get(slug="visits"), question="why")
    finding = analysis.findings.create(interview_id=chat.id, outcome="read")
    if clinic == "Harbour":
        finding.evidence.create(label=analysis.labels.get_or_create(name="Kept waiting")[0], quote=why[:18])
"""


def test_a_suggested_question_is_answered_with_cards_that_lead_to_the_answers(page, site, claude, audit):
    site.run("shell", "-c", ANSWER_IT)
    sign_in(page, site, "staff")
    desk, chat = Workspace(page, audit), Chat(page)
    page.goto(f"{site.url}/manage/visits/findings/")
    desk.open("Ask your results")
    desk.look()
    claude.add(
        Turn(
            ToolUse("break_down", {"question": "clinic"}),
            ToolUse("break_down", {"question": "rating", "by": "clinic"}),
            ToolUse("read_answers", {"question": "why"}),
            ToolUse("read_themes", {"question": "why"}),
        ),
        "Harbour scores lower. One wrote “I waited two hours”, and one “the doctor was very rude”.",
    )

    desk.press("Compare the answers to “Rating” by “Clinic”")
    chat.sees("One wrote “I waited two hours”, and one (a quote was removed")
    chat.is_idle()

    expect(page.get_by_role("row", name="Harbour 2 -100 4 4")).to_be_visible()
    expect(page.get_by_role("row", name="Kept waiting 2 40%")).to_be_visible()
    desk.look()
    chat.equals_a_reloaded_page()
    page.get_by_role("figure").filter(has_text="Nobody answers the phone").get_by_role("link").click()
    page.wait_for_url("**/manage/visits/inbox/*/")
    expect(page.get_by_text("Nobody answers the phone").first).to_be_visible()
