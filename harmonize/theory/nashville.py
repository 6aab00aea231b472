"""Nashville numbers: degrees of the major scale on the key's tonic, in minor keys too."""

from harmonize.theory.naming import NamedChord
from harmonize.theory.pitch import accidental

_FLATTEST, _SHARPEST = -6, 10  # b5 and #6, as fifths above the tonic


def _degree(fifths: int) -> str:
    while not _FLATTEST <= fifths <= _SHARPEST:
        fifths += 12 if fifths < 0 else -12
    return accidental((fifths + 1) // 7) + str(fifths * 4 % 7 + 1)


def nashville(named: NamedChord) -> str:
    """`6m`, `b7` or `5/7`. A suffix that begins with a digit stands apart from the degree: `5(7)`."""
    symbol, tonic = named.symbol, named.key.tonic
    suffix = f"({symbol.suffix})" if symbol.suffix[:1].isdigit() else symbol.suffix
    return _degree(symbol.root - tonic) + suffix + (f"/{_degree(symbol.bass - tonic)}" if symbol.has_slash else "")
