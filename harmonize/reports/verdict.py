"""The authorship score in words, for the terminal and the page."""

from harmonize.results import Authorship, Signal

CAVEAT = "p_human: the chance that a person wrote it. Evidence, not proof."
_REASONS = {
    "too_little_music": "too little music to judge",
    "unfamiliar_music": "unlike the music that the model knows",
    "weak_evidence": "the evidence is weak",
}
_PLAIN_NAMES = {"surprise": "note-to-note flow"}
_MOST_NAMED = 3
# In log-odds: about four points of p_human near 0.5.
_WORTH_NAMING = 0.15


def describe_authorship(authorship: Authorship) -> str:
    score = "" if authorship.p_human is None else f" (p_human {authorship.p_human:.2f})"
    remarks = [_REASONS[authorship.reason]] if authorship.reason else []
    # Of music that the model does not know, the signals are no more to be trusted than the score.
    if authorship.signals and authorship.reason != "unfamiliar_music":
        remarks += _strongest(authorship.signals)
    return authorship.verdict.replace("_", " ") + score + (f": {'; '.join(remarks)}" if remarks else "")


def _strongest(signals: tuple[Signal, ...]) -> list[str]:
    """A clause for each side that has any, the strongest signal's side first."""
    sides: dict[str, list[str]] = {}
    for signal in sorted(signals, key=lambda signal: -abs(signal.weight))[:_MOST_NAMED]:
        if abs(signal.weight) >= _WORTH_NAMING:
            side = "a person" if signal.weight > 0 else "a model"
            sides.setdefault(side, []).append(_PLAIN_NAMES.get(signal.name, signal.name))
    return [
        f"its {', '.join(others)} and {last} suggest {side}" if others else f"its {last} suggests {side}"
        for side, (*others, last) in sides.items()
    ]
