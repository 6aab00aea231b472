"""The authorship score in words, for the terminal and the page."""

from harmonize.results import Authorship

CAVEAT = "p_human: the chance that a person wrote it, from even odds. Evidence, not proof."
_REASONS = {
    "too_little_music": "too little music to judge",
    "unfamiliar_music": "unlike the music that the model knows",
    "weak_evidence": "the evidence is weak",
}


def describe_authorship(authorship: Authorship) -> str:
    score = "" if authorship.p_human is None else f" (p_human {authorship.p_human:.2f})"
    reason = f": {_REASONS[authorship.reason]}" if authorship.reason else ""
    return authorship.verdict.replace("_", " ") + score + reason
