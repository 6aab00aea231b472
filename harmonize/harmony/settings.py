"""The shape of a harmony network and how its scores are decoded; both are stored in its checkpoint."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from harmonize.harmony import functions
from harmonize.harmony.frames import INPUTS, PIANO_ROLL, frame_height
from harmonize.harmony.vocabulary import FORMS, KEY_CLASSES, Forms, Vocabulary, vocabulary_of


@dataclass(frozen=True)
class HarmonySettings:
    """The defaults are the paper's."""

    # Names a list of features; a checkpoint has that list itself.
    inputs: Literal["piano_roll", "pitch_classes", "voices", "whole"] = "piano_roll"
    features: tuple[str, ...] = ()
    forms: Forms = FORMS
    vocabulary: Literal["functions", "absolute"] = "functions"
    share_transpositions: bool = False
    window_frames: int = 128
    frames_per_token: int = 1
    # With shared weights, each of these is a count per pitch class.
    channels: int = 128
    attention_channels: int = 128
    hidden_channels: int = 128
    heads: int = 4
    # Encoder layers that have the convolutions but no attention.
    local_layers: int = 0
    encoder_layers: int = 2
    decoder_layers: int = 2
    widening_span: int = 3
    narrowing_span: int = 3
    block_tokens: int = 4
    positional_attention: bool = True
    encoder_attention: bool = True
    weighted_layers: bool = True
    # Whether the decoder's loss trains the change head too, through the rounding.
    straight_through: bool = True
    dropout: float = 0.1
    # Unless it is 0, every other attention looks only within blocks of this many tokens...
    near_tokens: int = 0
    # ...and the rest see the whole window, averaged over this many tokens at a time.
    pooled_tokens: int = 1
    # A head for whether the key changes nearby, which sets what a change of key costs.
    modulation_head: bool = False
    # A head for every tone of the whole chord, from which its extensions are read.
    tones_head: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", self.features or INPUTS[self.inputs])
        frame_height(self.features)
        if self.share_transpositions and (self.reads_piano_roll or self.vocabulary != "absolute"):
            raise ValueError("share_transpositions needs inputs by pitch class and the absolute vocabulary")
        if min(self.heads, self.frames_per_token, self.channels, self.encoder_layers, self.decoder_layers) < 1:
            raise ValueError("sizes and layer counts must be at least 1")
        if self.attention_channels % self.heads or self.window_frames % (
            self.frames_per_token * (self.block_tokens or 1)
        ):
            raise ValueError("heads must divide attention_channels, and tokens and blocks the window")
        if not self.pooled_tokens or any(
            self.window_tokens % part for part in (self.near_tokens or 1, self.pooled_tokens)
        ):
            raise ValueError("near_tokens and pooled_tokens must divide the window's tokens")

    @property
    def reads_piano_roll(self) -> bool:
        return self.features == PIANO_ROLL

    @property
    def classes(self) -> Vocabulary:
        return vocabulary_of(self.forms)

    @property
    def order(self) -> int:
        return 12 if self.share_transpositions else 1

    @property
    def window_tokens(self) -> int:
        return self.window_frames // self.frames_per_token

    @property
    def token_features(self) -> int:
        return frame_height(self.features) * self.frames_per_token // self.order

    @property
    def chord_classes(self) -> int:
        return len(functions.FUNCTIONS if self.vocabulary == "functions" else self.classes.chords)

    @property
    def key_classes(self) -> int:
        return len(functions.SPELLED_KEYS) if self.vocabulary == "functions" else KEY_CLASSES


@dataclass(frozen=True)
class Decoding:
    """Costs in nats, and the logistic curve that turns a segment's probability into its confidence."""

    chord_switch: float = 0.5
    change_weight: float = 1.0
    key_switch: float = 20.0
    # The cost of a change of key is divided by the chance of one nearby, raised to this power.
    key_steadiness: float = 0.0
    # Each key and tonicized tonic is weighed by its fit to the chosen chord, raised to this power.
    fit_weight: float = 0.0
    # By whether the key is minor, then the tonicized tonic and the chord, both measured from the key's tonic.
    chord_fit: np.ndarray | None = field(default=None, repr=False)
    pools_repeats: bool = True
    # A tone is an extension from this chance up, and extensions change where the change head's logit is above the next.
    extension_chance: float = 0.5
    extension_change: float = 0.0
    key_confidence_slope: float = 1.0
    key_confidence_offset: float = 0.0
    confidence_slope: float = 1.0
    confidence_offset: float = 0.0
    crowding_slope: float = 0.0
    piece_slope: float = 0.0
    off_grid_offset: float = 0.0
    ensemble_offset: float = 0.0
    # Added for a chord of four tones or more, which has more ways to be wrong.
    rich_chord_offset: float = 0.0
    # Added where the whole piece is a single line.
    melody_offset: float = 0.0
