import pytest

from harmonize.reports.verdict import describe_authorship
from harmonize.results import Authorship, Signal


def signals(**weights):
    return tuple(Signal(*pair) for pair in weights.items())


@pytest.mark.parametrize(
    ("authorship", "line"),
    [
        (
            Authorship(0.08, "likely_generated", None, 9, signals(form=0.5, repetition=-1.4, melody=-1, rhythm=-0.4)),
            "likely generated (p_human 0.08): its repetition and melody suggest a model; its form suggests a person",
        ),
        (
            Authorship(0.9, "likely_human", None, 9, signals(surprise=1, harmony=0.7, form=0.5)),
            "likely human (p_human 0.90): its note-to-note flow, harmony and form suggest a person",
        ),
        (
            Authorship(0.5, "uncertain", "weak_evidence", 9, signals(form=0.1, rhythm=-0.1)),
            "uncertain (p_human 0.50): the evidence is weak",
        ),
        (
            Authorship(0.1, "uncertain", "unfamiliar_music", 9, signals(form=-2)),
            "uncertain (p_human 0.10): unlike the music that the model knows",
        ),
        (Authorship(None, "uncertain", "too_little_music", 0), "uncertain: too little music to judge"),
    ],
)
def test_the_strongest_signals_are_put_in_words(authorship, line):
    assert describe_authorship(authorship) == line
