"""Drum parts that the file does not declare to a synthesiser."""

import re

import numpy as np

from harmonize.midi.channels import DRUM_CHANNEL, ChannelSettings, Voice
from harmonize.midi.events import Events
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


def doubled_drum_lanes(
    events: Events, lane: np.ndarray, is_on: np.ndarray, settings: ChannelSettings, quarter: int
) -> list[int]:
    """The lanes of channel 16 that repeat the drum part, whether or not that part's track is read."""
    lanes = []
    for suspect in set(lane[is_on & (events.channel == _SECOND_DRUM_CHANNEL)].tolist()):
        copy, drums = (np.flatnonzero(is_on & rows) for rows in (lane == suspect, events.channel == DRUM_CHANNEL))
        copy = copy[settings.voice(lane[copy], events.tick[copy]) == Voice.PITCHED]
        drums = drums[settings.voice(lane[drums], events.tick[drums]) == Voice.DRUMS]
        keys, starts, slack = events.first[copy], events.tick[copy], quarter // 16
        struck = Moments.of(events.first[drums], events.tick[drums]).before(keys, starts + slack)
        doubled = struck >= np.maximum(starts - slack, 0)
        # A bass that pumps a low C along with the kick drum shares one key with it, and has a program of its own.
        is_kit = len(set(keys[doubled].tolist())) > 1 or not settings.program(lane[copy], starts).any()
        if is_kit and doubled.sum() > _DOUBLED_SHARE * len(copy):
            lanes.append(suspect)
    return lanes
