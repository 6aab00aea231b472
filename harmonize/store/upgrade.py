"""An older checkpoint's configuration as today's.

Whatever an old format left unsaid is written out here, so that no default in today's code decides its results.
"""

from typing import Any

Config = dict[str, Any]

_PITCH_CLASS_FEATURES_1 = """sounds doubling held onsets low_sounds low_onsets chordal bass held_bass top around
    off_grid bar_accent beat_accent given_major given_minor""".split()  # noqa: SIM905
_FEATURES_1 = {
    "piano_roll": ["piano_roll"],
    "pitch_classes": _PITCH_CLASS_FEATURES_1,
    "voices": [*_PITCH_CLASS_FEATURES_1, "passing", "falling", "leading", "high", "long_onsets", "loudness"],
}
# Each kind of chord, and its basses in semitones above the root.
_FORMS_1 = (
    ("maj", 0, 4, 7),
    ("min", 0, 3, 7),
    ("dim", 0, 3, 6),
    ("aug", 0, 4, 8),
    ("7", 0, 4, 7, 10),
    ("maj7", 0, 4, 7, 11),
    ("min7", 0, 3, 7, 10),
    ("dim7", 0, 3, 6, 9),
    ("hdim7", 0, 3, 6, 10),
    ("sus2", 0),
    ("sus4", 0, 7),
    ("It", 0, 2, 6),
    ("Ger", 0, 2, 6, 9),
    ("Fr", 0, 4, 6, 10),
    ("maj", 2, 5),
    ("min7", 5),
)
_DECODING_1 = {
    **dict.fromkeys(("key_steadiness", "fit_weight", "crowding_slope", "piece_slope", "off_grid_offset"), 0.0),
    **dict.fromkeys(("ensemble_offset", "extension_change", "key_confidence_offset"), 0.0),
    **{"pools_repeats": False, "extension_chance": 0.5, "key_confidence_slope": 1.0},
}


def upgrade(kind: str, stored_format: int, config: Config) -> Config:
    if kind == "harmony":
        config = _harmony_1(config) if stored_format == 1 else config
        # Some checkpoints of format 2 lack this too.
        return config | {"decoding": {"rich_chord_offset": 0.0} | config["decoding"]}
    if stored_format == 1 and kind == "authorship":
        return _authorship_1(config)
    return config


def _harmony_1(config: Config) -> Config:
    model = {"near_tokens": 0, "pooled_tokens": 1, "modulation_head": False, **config["model"]}
    model["tones_head"] = False
    model["features"] = _FEATURES_1[model["inputs"]]
    model["forms"] = [[kind, bass] for kind, *basses in _FORMS_1 for bass in basses]
    return {"model": model, "decoding": _DECODING_1 | config["decoding"]}


def _authorship_1(config: Config) -> Config:
    model = config["model"]
    measured = {"near_repeats": 48, "lags": 30, "melody": 37, "rhythm": 15, "harmony": 22, "far_repeats": 48}
    features = {**measured, "bar_likeness": 94, "surprise": 12, "mean_state": model["units"]}
    return {
        "model": model,
        "features": [["last_cell", model["units"]]]
        if model["tokens"] == "paper"
        else list(map(list, features.items())),
        "calibration": {**config["calibration"], "half_trusted_material": 0},
    }
