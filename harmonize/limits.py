"""Input past these limits is refused, so that time and memory stay bounded."""

from harmonize.errors import HarmonizeError

MAX_BYTES = 64 * 2**20
MAX_NOTES = 2_000_000
MAX_EVENTS = 5_000_000
MAX_IRREGULAR_EVENTS = 400_000
MAX_CHUNKS = 10_000
MAX_HOURS = 12
MAX_QUARTERS = 150_000
MAX_BARS = 150_000


def check(amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise HarmonizeError("too_large", f"the file is past the limit of {limit:,} {unit}")


def check_size(data: bytes) -> None:
    check(len(data) / 2**20, MAX_BYTES // 2**20, "MB")
