"""What glibc does with freed memory."""

import ctypes
import platform
import sys

from harmonize.music.song import Song

_MANY_NOTES, _MANY_QUARTERS = 50_000, 10_000
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None


def keep_freed_memory() -> None:
    """By default each large array goes back to the system, and every layer then pays in page faults."""
    if libc := _glibc():
        libc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)


def release_after_huge(song: Song) -> None:
    """Keeping freed arrays for reuse is fastest until they come in hundreds of megabytes."""
    is_huge = len(song.notes) > _MANY_NOTES or song.end_tick > _MANY_QUARTERS * song.timeline.ticks_per_beat
    if is_huge and (libc := _glibc()):
        libc.malloc_trim(0)
