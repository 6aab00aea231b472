"""Corpus files from their pinned commits, into the user's cache.

Only listed files are fetched, each on its own. A member of an archive is read by its listed name and
written to our own path, so nothing in an archive decides where a file lands.
"""

import http.client
import io
import os
import urllib.parse
import urllib.request
import zipfile
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from harmonize.errors import HarmonizeError
from harmonize.progress import progress_bar
from harmonize.store.atomic import write_atomically
from harmonize.training.cache import cache_folder

_GITHUB = "https://raw.githubusercontent.com"
_LARGEST_MEMBER = 256 * 2**20
_CONNECTIONS = 8


class Upstream(NamedTuple):
    local: str
    repository: str
    commit: str
    path: str  # `a.zip!b` is a member of an archive

    @property
    def member(self) -> str:
        return self.path.partition(".zip!")[2]


def locate(files: list[Upstream], data: Path | None) -> Path:
    """The folder that holds all of `files`: `data`, or else the cache, once the missing ones are fetched."""
    root = data or cache_folder() / "corpora"
    missing = [file for file in files if not (root / file.local).is_file()]
    if missing and data:
        raise HarmonizeError("no_data", f"{data} lacks {len(missing)} listed files, such as {missing[0].local}")
    by_address = defaultdict(list)
    for file in missing:
        path = urllib.parse.quote(file.path.removesuffix(f"!{file.member}"))
        by_address[
            f"{os.environ.get('HARMONIZE_CORPUS_MIRROR', _GITHUB)}/{file.repository}/{file.commit}/{path}"
        ].append(file)
    with progress_bar("Downloading", len(by_address)) as advance, ThreadPoolExecutor(_CONNECTIONS) as pool:
        # An error ends the iteration, which cancels the downloads that have not begun.
        for _ in pool.map(lambda address: _fetch(address, by_address[address], root), by_address):
            advance()
    return root


def _fetch(address: str, files: list[Upstream], root: Path) -> None:
    try:
        with urllib.request.urlopen(address, timeout=30) as response:
            content = response.read()
        archive = zipfile.ZipFile(io.BytesIO(content)) if files[0].member else None
        for file in files:
            if archive and archive.getinfo(file.member).file_size > _LARGEST_MEMBER:
                raise ValueError(f"its member {file.member} is too large")
            (root / file.local).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(root / file.local, archive.read(file.member) if archive else content)
    except (OSError, http.client.HTTPException, zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise HarmonizeError(
            "download_failed", f"cannot download {address}: {error}; --data DIR uses a local copy"
        ) from None
