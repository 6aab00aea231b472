"""Drum parts that the file does not declare to a synthesiser."""

import re

import numpy as np

from harmonize.midi.channels import DRUM_CHANNEL
from harmonize.midi.lanes import Moments

# Files made for the Windows MIDI Mapper repeat their drums here, where a "base-level" synthesiser had its kit.
_SECOND_DRUM_CHANNEL = 15
_DOUBLED_SHARE = 0.6

_DRUM_NAME = re.compile(
    rb"(?<![a-z])(drums?|drum ?(kit|set)|perc|percussions?|kicks?|snares?|hi[- ]?hats?|cymbals?|toms|claps?|shaker"
    rb"|tambourine|congas?|bongos?|schlagzeug|batterie|bater(i|\xed|\xc3\xad)a|batteria)(?![a-z])"
)
_PITCHED_NAME = re.compile(
    rb"steel|melod|tuned|pitched|chrom|mallet|organ|piano|keys|guitar|synth|pad|lead|timpani|vibr|marimba|hang"
    rb"|(?<![a-z])(no|without)(?![a-z])|(&|and|n|\+)[' ]*bass"
)


def is_drum_name(name: bytes) -> bool:
    name = name[:200].lower()
    return bool(_DRUM_NAME.search(name)) and not _PITCHED_NAME.search(name)


def doubles_the_drums(
    channel: np.ndarray, key: np.ndarray, start: np.ndarray, program: np.ndarray, is_drum: np.ndarray, quarter: int
) -> np.ndarray:
    """Which notes belong to a copy of the drum part on channel 16."""
    suspects = (channel == _SECOND_DRUM_CHANNEL) & ~is_drum
    if not suspects.any():
        return suspects
    drums, slack = is_drum & (channel == DRUM_CHANNEL), quarter // 16
    keys, starts = key[suspects], start[suspects]
    struck = Moments.of(key[drums], start[drums]).before(keys, starts + slack)
    doubled = struck >= np.maximum(starts - slack, 0)
    # A bass that pumps a low C along with the kick drum shares one key with it, and has a program of its own.
    is_kit = len(set(keys[doubled].tolist())) > 1 or not program[suspects].any()
    return suspects & (is_kit and doubled.mean() > _DOUBLED_SHARE)
