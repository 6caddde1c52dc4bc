"""The models are plain Django models, so a project's receivers hear of every row."""

from django.db.models.signals import post_save

from tests.support.interviewer import interviewer


def test_a_turn_sends_post_save_for_each_kind_of_row_that_it_writes(claude, start_journey):
    claude.add(interviewer)
    saved = set()

    def note(sender, **_):
        saved.add(sender.__name__)

    talk = start_journey({"key": "a", "question": "A?"}, {"key": "b", "question": "B?"})
    post_save.connect(note)
    talk.say("Acme")

    assert saved >= {"Conversation", "Input", "Run", "Message", "ToolCall", "Interview", "Answer"}
