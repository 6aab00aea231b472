"""Dilemmadata: the AugmentedNet collection (AN) and the Distant Listening Corpus (DLC), one row per note."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd

from harmonize.harmony.vocabulary import CHORDS, UNKNOWN, chord_class
from harmonize.music.song import Song, make_notes
from harmonize.music.timeline import Timeline
from harmonize.theory.pitch import parse_note, pitch_class
from harmonize.training.harmony.pieces import RESOLUTION, make_labels

_KINDS = {
    "major triad": "maj",
    "minor triad": "min",
    "diminished triad": "dim",
    "augmented triad": "aug",
    "dominant seventh chord": "7",
    "incomplete dominant-seventh chord": "7",
    "dominant-ninth": "7",
    "flat-ninth pentachord": "7",
    "major seventh chord": "maj7",
    "minor seventh chord": "min7",
    "diminished seventh chord": "dim7",
    "half-diminished seventh chord": "hdim7",
}
_AUGMENTED_SIXTHS = {"Italian": "It", "German": "Ger", "French": "Fr"}
_LABEL = ["valid_chord_label", "a_localKey", "a_tonicizedKey", "a_root", "a_bass", "a_quality", "a_simpleNumeral"]
_AN_NAMES = {"s_midi": "pitch", "s_isOnset": "is_note_onset", "s_duration_frac": "duration"}
_COLUMNS = {
    *_LABEL,
    *_AN_NAMES,
    *_AN_NAMES.values(),
    *("onset_div", "duration_div", "ts_beats", "ts_beat_type", "mn_onset", "beat_float"),
    *("localkey_is_minor", "chord_tones", "a_pcset"),
}
_TEMPO = 600_000


def read_piece(path: Path) -> tuple[Song, np.ndarray]:
    rows = pd.read_csv(path, sep="\t", usecols=_COLUMNS.__contains__, dtype=str, keep_default_na=False)
    is_dlc = "localkey_is_minor" in rows
    rows = rows.rename(columns=_AN_NAMES)
    rows = rows[rows["duration_div"].astype(float) > 0]
    onset, length = rows["onset_div"].to_numpy(float), rows["duration_div"].to_numpy(float)
    # DLC gives durations in whole notes and AN in quarters.
    scale = (
        RESOLUTION * (4 if is_dlc else 1) * np.median([Fraction(text) for text in rows["duration"][:50]] / length[:50])
    )
    start, end = (np.rint(times * float(scale)).astype(np.int64) for times in (onset, onset + length))

    meters, lead_in = _meters(rows, start, is_dlc)
    start, end = start + lead_in, end + lead_in
    notes = _join_ties(start, end, rows["pitch"].to_numpy(int), rows["is_note_onset"].to_numpy() == "True")
    return Song(notes, Timeline(RESOLUTION, [(0, _TEMPO)], meters)), _labels(rows, start, int(end.max()), is_dlc)


def _meters(rows: pd.DataFrame, start: np.ndarray, is_dlc: bool) -> tuple[list[tuple[int, int, int]], int]:
    """Meters that put the bar lines where the score has them, and the rest that fills up a pickup."""
    numerator, denominator = (
        rows["ts_beats"].to_numpy(float).astype(int),
        rows["ts_beat_type"].to_numpy(float).astype(int),
    )
    if is_dlc:
        at_bar = np.flatnonzero(pd.to_numeric(rows["beat_float"]).to_numpy() == 1)
    else:
        at_bar = np.flatnonzero(rows["mn_onset"].to_numpy() == "0")
    if not len(at_bar):
        return [], 0
    lead_in = int(-start[at_bar[0]] % (4 * RESOLUTION * numerator[at_bar[0]] // denominator[at_bar[0]]))
    meters = [(0, int(numerator[at_bar[0]]), int(denominator[at_bar[0]]))]
    for row in at_bar[np.unique(start[at_bar], return_index=True)[1]]:
        tick, (since, *meter) = int(start[row]) + lead_in, meters[-1]
        over = (tick - since) % (4 * RESOLUTION * meter[0] // meter[1])
        if over:  # An irregular bar, as at a repeat sign.
            meters.append((tick - over, max(over * 16 // RESOLUTION, 1), 64))
        if over or meter != [numerator[row], denominator[row]]:
            meters.append((tick, int(numerator[row]), int(denominator[row])))
    return meters, lead_in


def _join_ties(start: np.ndarray, end: np.ndarray, pitch: np.ndarray, is_onset: np.ndarray) -> np.ndarray:
    order = np.lexsort((is_onset, start, pitch))
    start, end, pitch, is_onset = start[order], end[order], pitch[order], is_onset[order]
    reach = np.maximum.accumulate(end + (pitch << 32))
    begins = np.flatnonzero(is_onset | (start + (pitch << 32) > np.append(-2, reach[:-1]) + 1))
    return make_notes(start[begins], np.maximum.reduceat(end, begins), pitch[begins])


def _labels(rows: pd.DataFrame, start: np.ndarray, last: int, is_dlc: bool) -> np.ndarray:
    ticks, first = np.unique(start, return_index=True)
    texts = rows[[*_LABEL, *(["chord_tones", "localkey_is_minor"] if is_dlc else ["a_pcset"])]].to_numpy()[first]
    changed = np.append(True, (texts[1:] != texts[:-1]).any(1))
    starts = ticks[changed].tolist()
    spans = zip(starts, [*starts[1:], last], texts[changed], strict=True)
    return make_labels((begin, end, *_label(*text)) for begin, end, text in spans)


def _label(
    valid: str,
    key: str,
    tonicized: str,
    root: str,
    bass: str,
    quality: str,
    numeral: str,
    tones: str,
    minor: str = "",
) -> tuple[int, int, int]:
    if valid != "True":
        return UNKNOWN, UNKNOWN, UNKNOWN
    tonic, target, root_class, bass_class = (
        pitch_class(parse_note(name.replace("-", "b"))) for name in (key, tonicized, root, bass)
    )
    is_minor = minor == "True" if minor else key[0].islower()
    kind = _KINDS.get(quality) or _AUGMENTED_SIXTHS.get(quality.split(" ")[0], "")
    if numeral == "Cad":
        # Both corpora give this the dominant's root and quality; to us it is a tonic chord over its fifth.
        # AN lists the tones as pitch classes, and DLC as fifths above the key's tonic.
        sounding = {(tonic + 7 * tone) % 12 if minor else tone for tone in map(int, re.findall(r"-?\d+", tones))}
        root_class, kind = target, "maj" if (target + 4) % 12 in sounding else "min"
    chord = chord_class(root_class, kind, bass_class) if kind else UNKNOWN
    implied = CHORDS[chord].implied_tonic if chord != UNKNOWN else None
    return 2 * tonic + is_minor, target if implied is None else implied, chord
