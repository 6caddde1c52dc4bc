"""No request for a summary or for themes holds a private answer, or anything that was made from one."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from chat.interview.models import Analysis, Evidence, Finding, Label
from chat.interview.outbound.payload import describe
from chat.interview.results import read_result
from chat.testing import HttpError
from tests.interview.analysis.conftest import SUMMARIES, THEMES, counts, page_of
from tests.interview.interviewer.test_private import POLICY, STATUS, leaks
from tests.support.analyst import analyst, sent_in
from tests.support.interviewer import record
from tests.support.sheets import ask
from tests.support.talk import publish_journey

WHY = {"ask": ["Why is that?"]}
FORM = [
    ask("story", "long_text", probe=WHY),
    {**POLICY, "probe": WHY},
    {**STATUS, "probe": WHY},
    {"key": "joined", "type": "computed", "value": "join('-', {policy}, {status})"},
    {"key": "twice", "type": "computed", "value": "join('-', {joined}, {story})"},
    {"key": "copy", "type": "computed", "value": "join('-', 'Copy', {story})"},
    ask("piped", question="What about {twice}?", probe=WHY),
    ask("scan", "file", accept=["text"], private=True),
    ask("pets", "group", repeat={"min": 1, "max": 1}, questions=[ask("pet"), ask("chip", private=True)]),
]


def stored():
    return [list(model.objects.values()) for model in (Finding, Evidence, Label)]


def test_no_request_holds_an_answer_its_follow_up_or_a_value_made_from_it(
    operator, start_journey, claude, work, settings, spans
):
    claude.add(lambda prompt: HttpError(401))  # Guided mode asks the written follow-ups.
    talk = start_journey(*FORM, files=True)
    for text in ["A wait at the desk", "Nowhere to park", "ZEBRA1", "A zebra wait"]:
        talk.tap(text=text)
    talk.tap("Zebra positive")
    for text in ["A kind zebra", "The price of a zebra", "Zebra fees"]:
        talk.tap(text=text)
    talk.send("", files=[SimpleUploadedFile("zebra.txt", b"A zebra's scan.")])
    talk.run()
    for text in ["A kind dog", "ZEBRA2"]:
        talk.tap(text=text)
    talk.confirm()
    given = json.dumps(describe(talk.conversation.interview))
    for value in ["A zebra wait", "A kind zebra", "Zebra fees", "ZEBRA1-Zebra positive-A wait", "ZEBRA2"]:
        assert value in given

    settings.JOURNEY_TELEMETRY = "content"
    claude.reset(analyst)
    page = "/manage/test/findings/themes/{}/".format
    for name in ("policy", "status", "piped", "pets.chip"):
        assert operator.post(page(name), do="start").status_code == 404
        assert page(name) not in operator.get("/manage/test/findings/").text
        # The job holds to it too, whatever the table says.
        Analysis.objects.create(journey=talk.conversation.interview.journey, question=name, state="on")
    operator.post(SUMMARIES, do="save_tag", name="Delay", description="They had to wait")
    for path in (SUMMARIES, THEMES, page("pets.pet")):
        operator.post(path, do="start")
    work(minute_passes=True)
    operator.post(page_of("Long waits"), do="split", sure="yes")
    work()

    assert counts() == {"Delay": 1, "At the desk": 1, "Hard to park": 1, "Kind staff": 1}
    assert len(claude.requests) == 4 and "Copy-A wait at the desk" in json.dumps(claude.requests)
    for sent in (claude.requests, [dict(span.attributes) for span in spans()], stored()):
        assert "Nowhere to park" in json.dumps(sent, default=str)
        assert leaks(sent) == []


def test_nor_a_follow_up_that_echoed_an_answer_before_it_was_made_private(
    operator, start_journey, claude, work
):
    story = ask("story", "long_text", probe={"goal": "Why", "max": 1})
    talk = start_journey(ask("drug"), story)
    claude.add(record(("drug", "Zebrazol"), next="story", say="How was it?"))
    talk.say("Zebrazol")
    claude.add(record(("story", "Very slow service"), next="story~1", say="Was your Zebrazol late?"))
    talk.say("Very slow service")
    claude.add(record(("story~1", "The desk was empty"), say="Thanks."))
    talk.say("The desk was empty")
    talk.confirm()
    assert ("Was your Zebrazol late?", "The desk was empty") in read_result(talk.id).answers

    publish_journey(ask("drug", private=True), story)
    claude.reset(analyst)
    for page in (SUMMARIES, THEMES):
        operator.post(page, do="start")
    work()
    assert ["The desk was empty" in json.dumps(sent_in(prompt)) for prompt in claude.prompts] == [True, True]
    assert leaks([claude.requests, read_result(talk.id).answers]) == []
