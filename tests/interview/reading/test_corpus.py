import pytest

from chat.interview.reading.outcomes import Value
from tests.interview.reading.questions import QUESTION_TYPES, display, likeliest

from .samples import SAMPLES


@pytest.mark.parametrize("type", QUESTION_TYPES)
def test_each_answer_has_the_outcome_it_is_labelled_with(type):
    samples = [sample for sample in SAMPLES if sample.type == type]

    assert [(one, one.outcome()) for one in samples if one.outcome() != one.expected_outcome()] == []


def test_the_corpus_covers_every_question_type():
    assert {sample.type for sample in SAMPLES} == set(QUESTION_TYPES)


def test_every_value_in_the_corpus_reads_back_from_its_display():
    for sample in SAMPLES:
        if isinstance(outcome := sample.hear(), Value):
            assert likeliest(sample.hear(display(outcome.value, sample.type))) == outcome, sample


def test_invisible_characters_and_outer_space_change_nothing():
    for sample in SAMPLES:
        disguised = f"\ufeff \u200e{sample.typed[:1]}\u200b{sample.typed[1:]}\u00a0\n"
        assert sample.hear(disguised) == sample.hear(), sample
