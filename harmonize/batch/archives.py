"""The files in a zip or tar archive, read in one pass and never unpacked."""

import bz2
import copy
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple, Self

from harmonize import limits
from harmonize.errors import HarmonizeError, Problem, describe
from harmonize.pipeline.sources import Source, read_stream

_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz")
# zipfile raises the last three for an encrypted member, an unknown method and a name that is not what it claims.
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
_DAMAGE_OR_UNKNOWN = (*_DAMAGE, RuntimeError, NotImplementedError, ValueError)
_HEADERS_READ_WHOLE = (b"L", b"K", b"x", b"X", b"g")
_MAX_HEADER_BYTES = 2**20
# MIDI files pack to about a fifth; an archive within a zip that claims far more is a bomb.
_MAX_EXPANSION = 100
_BLOCK, _SMALL_BLOCK = 2**20, 4096


class Member(NamedTuple):
    name: str  # the archive's path, then its own
    read: Callable[[str], Source]  # given the name to report; only until the next member is asked for
    is_archive: bool = False  # within the archive, and reading it says why its own members end here


def has_archive_name(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def members(path: str) -> Iterator[Member]:
    """In the archive's own order. Damage that hides the rest of it is raised once it is reached."""
    try:
        with open(path, "rb") as file:
            yield from _members(path, file, is_nested=False)
    except _DAMAGE_OR_UNKNOWN as error:
        if isinstance(error, PermissionError):
            raise HarmonizeError("unreadable", f"cannot read it: {describe(error)}") from None
        raise HarmonizeError("damaged_archive", _damage(error)) from None


def _damage(error: BaseException) -> str:
    return f"the archive is damaged or cut short: {_why(error)}"


def _members(path: str, file: IO[bytes], is_nested: bool) -> Iterator[Member]:
    return _zip_members(path, file, is_nested) if path.lower().endswith(".zip") else _tar_members(path, file)


def _zip_members(path: str, file: IO[bytes], is_nested: bool) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        for info in sorted(archive.infolist(), key=lambda info: info.header_offset):
            if info.filename.endswith(("/", "\\")):
                continue
            name = _below(path, info.filename)
            # GigaMIDI is a zip of zips. One level is enough, and ends an archive that holds itself.
            if has_archive_name(name) and not is_nested and not os.path.basename(name).startswith("._"):
                yield from _nested_members(name, archive, info)
            else:
                yield Member(name, partial(_read_from_zip, archive, info))


def _nested_members(name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[Member]:
    """Its damage hides nothing of the archive around it."""
    is_bounded = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if not is_bounded or info.file_size > max(limits.MAX_BYTES, _MAX_EXPANSION * info.compress_size):
        problem = Problem("too_large", "this archive within an archive may expand too far; unpack the outer one")
    else:
        try:
            with _open_in_zip(archive, info) as inner:
                yield from _members(name, inner, is_nested=True)
            return
        except _DAMAGE_OR_UNKNOWN as error:
            problem = Problem("damaged_archive", _damage(error))
    yield Member(name, partial(Source, problem=problem), is_archive=True)


def _open_in_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Any:
    """zipfile expands bzip2 without bound, whatever size is asked for, so it only hands over the packed bytes."""
    if info.flag_bits & 1:
        raise NotImplementedError("it needs a password")
    if info.compress_type != zipfile.ZIP_BZIP2:
        return archive.open(info)
    packed: Any = copy.copy(info)
    packed.compress_type, packed.file_size, packed.CRC = zipfile.ZIP_STORED, info.compress_size, None
    return bz2.open(archive.open(packed))


def _read_from_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> Source:
    if refused := _past_the_limit(name, info.file_size):
        return refused
    content = io.BytesIO()
    try:
        with _open_in_zip(archive, info) as stream:
            # The stated size may be a lie, and zipfile expands all of the LZMA that it takes in at once.
            size = _SMALL_BLOCK if info.compress_type == zipfile.ZIP_LZMA else _BLOCK
            while content.tell() <= limits.MAX_BYTES and content.write(stream.read(size)):
                pass
    except _DAMAGE_OR_UNKNOWN as error:
        return _unread(name, error)
    content.seek(0)
    return read_stream(name, content)


class _CheckedHeader(tarfile.TarInfo):
    """tarfile takes a bad or missing header for the end of the archive, and reads a long name of any size."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from None

    def _proc_member(self, archive: tarfile.TarFile) -> Self:
        if self.size < 0 or (self.type in _HEADERS_READ_WHOLE and self.size > _MAX_HEADER_BYTES):
            raise tarfile.ReadError("a header states an impossible size")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_members(path: str, file: IO[bytes]) -> Iterator[Member]:
    # Browsers unzip a download and leave its name. Unlike tarfile's own reader, GzipFile verifies the checksum.
    is_zipped = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    stream: Any = gzip.GzipFile(fileobj=file) if is_zipped else file
    with tarfile.open(fileobj=stream, mode="r:", tarinfo=_CheckedHeader) as archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            if info.isfile() or info.islnk() or info.issym():
                yield Member(_below(path, info.name), partial(_read_from_tar, archive, info))
    while block := stream.read(_BLOCK):
        if block.strip(b"\0"):
            raise tarfile.ReadError("data follows its end")


def _read_from_tar(archive: tarfile.TarFile, info: tarfile.TarInfo, name: str) -> Source:
    if not info.isfile():
        why = f"it is only a link to {info.linkname}; pack with tar --dereference --hard-dereference"
        return Source(name, problem=Problem("unreadable", why))
    if refused := _past_the_limit(name, info.size):
        return refused
    try:
        stream = archive.extractfile(info)
        assert stream
        return read_stream(name, io.BytesIO(stream.read()))
    except _DAMAGE as error:
        return _unread(name, error)


def _unread(name: str, error: BaseException) -> Source:
    return Source(name, problem=Problem("damaged_archive", f"cannot read it from the archive: {_why(error)}"))


def _past_the_limit(name: str, size: int) -> Source | None:
    try:
        limits.check(size / 2**20, limits.MAX_BYTES // 2**20, "MB")
    except HarmonizeError as error:
        return Source(name, problem=error.problem)
    return None


def _below(archive: str, name: str) -> str:
    """Whatever a member calls itself, it lies within the archive."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    unsafe = r'[\0:*?"<>|]|[. ]+$' if os.name == "nt" else r"\0|^\.\.$"
    return os.path.join(archive, *(re.sub(unsafe, "_", part) for part in parts or ["_"]))


def _why(error: BaseException) -> str:
    return describe(error) if isinstance(error, OSError) else str(error) or "it ends too soon"
