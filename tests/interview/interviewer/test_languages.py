import pytest
from django.utils import translation

from tests.interview.interviewer.dialogue import Dialogue

COUNT = {"key": "count", "type": "number", "question": "It?"}
NAME = {"key": "name", "question": "Name?"}


@pytest.mark.parametrize(
    ("language", "two_numbers", "the_second", "correction", "yes"),
    [
        ("es", "6 o 7", "la segunda", "perdón, quise decir 9", "sí"),
        ("fr", "6 ou 7", "le deuxième", "pardon, je voulais dire 9", "oui"),
        ("de", "6 oder 7", "das zweite", "Entschuldigung, ich meinte 9", "ja"),
        ("pt-br", "6 ou 7", "a segunda", "desculpe, quis dizer 9", "sim"),
        ("ar", "٦ أو ٧", "الثاني", "عفواً، أقصد ٩", "نعم"),
    ],
)
def test_offers_and_corrections_are_answered_in_words(language, two_numbers, the_second, correction, yes):
    with translation.override(language):
        talk = Dialogue(COUNT, NAME).say(two_numbers, the_second)
        assert talk.answers == {"count": "7"}

        assert talk.say(correction).answers == {"count": "7"}
        assert talk.say(yes).answers == {"count": "9"}
