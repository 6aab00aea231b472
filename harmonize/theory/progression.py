"""Names that depend on the chords around: applied chords, enharmonic twins and spelling."""

from collections.abc import Sequence
from functools import lru_cache

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.kinds import KINDS
from harmonize.theory.naming import NamedChord, name_chord
from harmonize.theory.numerals import applied_key, is_cadential, leads_to, spell_root

# Semitones above the tonic of the chords that can be led to, in major and in minor.
_TARGETS = ((2, 3, 4, 5, 7, 8, 9, 10), (1, 2, 3, 5, 7, 8, 10))
# A dominant seventh on these degrees is heard as applied wherever it goes.
_PLAINLY_APPLIED = ((2, 4, 9, 11), (2,))
_NEARBY = 8


def name_chords(
    chords: Sequence[Chord], keys: Sequence[Key], tonicized: Sequence[int] | None = None
) -> list[NamedChord]:
    """`tonicized` are a model's guesses, as pitch classes; those that make no sense are replaced."""
    after = following_chords(chords)
    tonics = applied_tonics(chords, keys)
    if tonicized is not None:
        tonics = _with_guesses(chords, keys, tonics, tonicized)
    named = []
    for chord, following, key, tonic in zip(chords, after, keys, tonics, strict=True):
        local = applied_key(tonic, key)
        named.append(
            name_chord(chord, key, local, is_cadential(chord, following, local), _root(chord, following, local))
        )
    return named


@lru_cache(maxsize=16384)
def name_in_place_of(chord: Chord, following: Chord | None, key: Key) -> NamedChord:
    """A chord that might stand before `following`, named with nothing else in view."""
    chords = settle_twins([chord, following] if following else [chord])
    return name_chords(chords, [key] * len(chords))[0]


def following_chords(chords: Sequence[Chord]) -> list[Chord | None]:
    """For each chord, the next one on another root."""
    after: list[Chord | None] = [None] * len(chords)
    for row in range(len(chords) - 2, -1, -1):
        after[row] = after[row + 1] if chords[row + 1].root == chords[row].root else chords[row + 1]
    return after


def applied_tonics(chords: Sequence[Chord], keys: Sequence[Key]) -> list[int]:
    """The pitch class that each chord is read against, by the rules of lead sheets."""
    after = following_chords(chords)
    tonics = [key.pitch_class for key in keys]
    for row in range(len(chords) - 1, -1, -1):
        chord, following, key = chords[row], after[row], keys[row]
        if chord.implied_tonic is not None:
            tonics[row] = chord.implied_tonic
        elif _is_diatonic(chord, key) or _is_tonic_seventh(row, chords, key):
            continue
        elif (target := _target(chord, following, key)) is not None:
            tonics[row] = target
        elif following and chord.kind in ("min7", "hdim7") and leads_to(following, (chord.root - 2) % 12):
            is_next = chords[row + 1] == following and (chord.root - tonics[row + 1]) % 12 == 2
            tonics[row] = tonics[row + 1] if is_next and (chord.root - following.root) % 12 == 7 else tonics[row]
    return tonics


def _target(chord: Chord, following: Chord | None, key: Key) -> int | None:
    target = (chord.root + (1 if KINDS[chord.kind].is_diminished else 5)) % 12
    if not leads_to(chord, target) or (target - key.pitch_class) % 12 not in _TARGETS[key.minor]:
        return None
    if following and (following.root == target or (following.bass == target and following.inversion == 2)):
        # A chain of borrowed triads, as in bVII-bIII, is not one of dominants.
        return target if chord.kind == "7" or key.has_pitch_class(target) else None
    degree = (chord.root - key.pitch_class) % 12
    return target if chord.kind == "7" and degree in _PLAINLY_APPLIED[key.minor] else None


@lru_cache(maxsize=16384)
def _is_diatonic(chord: Chord, key: Key) -> bool:
    return all(map(key.has_pitch_class, chord.pitch_classes)) or bool(
        key.mode and all(map(key.allows, chord.pitch_classes))
    )


def _is_tonic_seventh(row: int, chords: Sequence[Chord], key: Key) -> bool:
    """In a blues or a funk vamp the seventh belongs to the tonic chord, which is hardly heard without it."""
    if chords[row].root != key.pitch_class or chords[row].kind != "7":
        return False
    kinds = [chord.kind for chord in chords[max(row - _NEARBY, 0) : row + _NEARBY + 1] if chord.root == key.pitch_class]
    return kinds.count("7") > 2 * (len(kinds) - kinds.count("7")) and (len(kinds) > 1 or len(chords) <= 2)


def _with_guesses(chords: Sequence[Chord], keys: Sequence[Key], ruled: list[int], guesses: Sequence[int]) -> list[int]:
    tonics = list(ruled)
    for row, (chord, key, guess) in enumerate(zip(chords, keys, guesses, strict=True)):
        if guess == key.pitch_class or guess == ruled[row] or chord.implied_tonic is not None:
            continue
        if key.mode and _is_diatonic(chord, key):
            continue
        local, ahead = applied_key(guess, key), chords[row + 1 : row + 3]
        if (guess - key.pitch_class) % 12 not in _TARGETS[key.minor] or not ahead:
            continue
        if leads_to(chord, guess):
            # A chord on the tonic is applied only as a passing seventh, or on its way to the subdominant.
            on_tonic = chord.root == key.pitch_class
            stays = _is_tonic_seventh(row, chords, key) or (chord.kind != "7" and all(c.root != guess for c in ahead))
            tonics[row] = ruled[row] if on_tonic and stays else guess
        elif guesses[row + 1] == guess and any(
            leads_to(other, guess) and not _is_diatonic(other, key) for other in ahead
        ):
            prepares = chord.root != guess and all(map(local.allows, chord.pitch_classes))
            tonics[row] = guess if prepares or is_cadential(chord, ahead[0], local) else ruled[row]
    return tonics


def _root(chord: Chord, following: Chord | None, local: Key) -> int:
    """A chord that slides down a semitone is spelled as the upper neighbour of the next."""
    root = spell_root(chord, local)
    slides = following is not None and (chord.root - following.root) % 12 == 1 and chord.quality != "aug6"
    if slides and root > local.tonic + 5 and chord.kind != "hdim7":
        return root - 12
    return root


def settle_twins(chords: Sequence[Chord]) -> list[Chord]:
    """Of the chords that sound alike, the one that the next chord explains."""
    sevenths = sum(chord.kind in ("maj7", "min7") or bool(chord.extensions) for chord in chords)
    is_jazz = sevenths > len(chords) / 4
    settled = list(chords)
    following = None
    for row in range(len(chords) - 1, -1, -1):
        chord = chords[row]
        if row + 1 < len(chords) and set(chords[row + 1].pitch_classes) != set(chord.pitch_classes):
            following = settled[row + 1]
        if chord.kind == "dim7" and following and not chord.extensions:
            leading = [(goal - 1) % 12 for goal in (following.root, following.bass)]
            settled[row] = chord._replace(
                root=next((tone for tone in leading if tone in chord.pitch_classes), chord.root)
            )
        elif chord.quality == "aug6" and (is_jazz or not _resolves(chord, following)):
            settled[row] = _as_seventh(chord)
        elif (
            chord.kind in ("min7", "hdim7")
            and chord.inversion == 1
            and _is_sixth(chord, chords[row - 1] if row else None, following)
        ):
            settled[row] = Chord(
                chord.bass,
                "maj" if chord.kind == "min7" else "min",
                chord.bass,
                ("6", "9")[: 1 + ("11" in chord.extensions)],
            )
    return settled


def _is_sixth(chord: Chord, before: Chord | None, following: Chord | None) -> bool:
    """Am7/C is C6, unless it is an Am7 turned over, or leads on as a ii65 does."""
    if before and before.root == chord.root:
        return False
    return following is None or (
        (following.bass - chord.bass) % 12 not in (1, 2) and (following.root - chord.root) % 12 not in (0, 2, 5)
    )


def _resolves(sixth: Chord, following: Chord | None) -> bool:
    if following is None or (sixth.kind == "Fr" and sixth.inversion == 0):
        return False
    dominant = ((sixth.implied_tonic or 0) + 7) % 12
    return dominant in (following.root, following.bass) or following.implied_tonic == sixth.implied_tonic


def _as_seventh(sixth: Chord) -> Chord:
    lowered_sixth = ((sixth.implied_tonic or 0) + 8) % 12
    if sixth.kind == "Fr":
        return Chord(sixth.root if sixth.inversion == 0 else lowered_sixth, "7", sixth.bass, ("b5",))
    return Chord(lowered_sixth, "7", sixth.bass)
