"""Keeping the steps of a huge piece from adding up."""

import ctypes
import platform
import sys

from harmonize.music.song import Song

_MANY_NOTES, _MANY_QUARTERS = 50_000, 10_000


def release_after_huge(song: Song) -> None:
    """glibc keeps freed arrays for reuse, which is fastest until they come in hundreds of megabytes."""
    is_huge = len(song.notes) > _MANY_NOTES or song.end_tick > _MANY_QUARTERS * song.timeline.ticks_per_beat
    if is_huge and sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
