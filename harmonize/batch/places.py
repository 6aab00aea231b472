"""Which entry of the ledger an input is, wherever it or the output folder has gone, and what its outputs are called."""

import contextlib
import filecmp
import functools
import itertools
import os
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator

from harmonize.batch.archives import has_archive_name
from harmonize.batch.inputs import STDIN
from harmonize.batch.ledger import PIPED, Entry, Ledger
from harmonize.batch.outputs import INDEX, STATE, SUMMARY, file_name, folded
from harmonize.pipeline.sources import Source, read_source

# How many more of its parent folders an input's outputs may take to find a name of their own.
_MORE_PARENTS = 3
# How many parts of a path tell moved duplicates apart.
_TAIL = 4
# From this many copies of one content on, which of them are gone is worked out once in a run.
_MANY_COPIES = 8
_Candidates = defaultdict[tuple[str, ...], deque[int]]


class Places:
    def __init__(self, folder: str, ledger: Ledger, is_input: Callable[[str], bool]) -> None:
        self._folder, self._ledger, self._is_input = os.path.realpath(folder), ledger, is_input
        self.ignores_case = ignores_case(folder)
        self._relative_folder = functools.lru_cache(maxsize=64)(lambda name: self.relative(os.path.realpath(name)))
        self._gone: dict[str, _Candidates] = {}

    def relative(self, path: str) -> str:
        """Inputs are known relative to the folder, so that moving a project with its outputs changes nothing."""
        same_drive = os.path.splitdrive(path)[0] == os.path.splitdrive(self._folder)[0]
        return os.path.relpath(path, self._folder) if same_drive else path

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._folder, path))

    def path_of(self, name: str, sha256: str | None = None) -> str:
        if name == STDIN:
            return f"{PIPED}{sha256}"
        folder, last = os.path.split(name.rstrip(os.sep) or name)
        return os.path.join(self._relative_folder(folder), last)

    def follow_the_folder(self) -> None:
        """If the folder has moved since the last run, each input has either come along or stayed behind."""
        before = self._ledger.fact("location")
        if before == self._folder:
            return
        alike = functools.lru_cache(maxsize=1)(_alike)
        for entry in self._ledger.entries() if before else ():
            if entry.path and not entry.path.startswith(PIPED):
                old = os.path.normpath(os.path.join(before, entry.path))
                there, here = _holder(old), _holder(self.absolute(entry.path))
                path = self.path_of(old)
                if there and not (here and alike(there, here)) and not self._ledger.at(path):
                    entry.path = path
                    self._ledger.save(entry)
        self._ledger.set_fact("location", self._folder)
        self._ledger.commit()

    def find(self, source: Source, offline: Collection[str]) -> Entry:
        """Its own entry, else that of the same content at a path that is gone, else a new one, not yet saved.

        `offline` holds the paths that this run was asked for and cannot find, which have therefore not moved.
        """
        path = self.path_of(source.name or "", source.sha256)
        entry = self._ledger.at(path)
        may_have_moved = source.name != STDIN and not (entry and entry.sha256 == source.sha256)
        if source.sha256 and may_have_moved and (moved := self._moved_to(path, source.sha256, offline)):
            if entry:
                # Its own content may yet turn up elsewhere.
                entry.path = None
                self.step_aside(entry)
            moved.path, moved.moved = path, True
            if moved.summary:
                moved.summary = moved.summary._replace(file=self.distinct_file(source.name or "", moved))
            self._ledger.save(moved)
            return moved
        return entry or Entry(path, source.sha256)

    def _moved_to(self, path: str, sha256: str, offline: Collection[str]) -> Entry | None:
        candidates = self._gone.get(sha256)
        if candidates is None:
            candidates, copies = defaultdict(deque), 0
            for copies, entry in enumerate(self._ledger.with_content(sha256), 1):
                if self._is_respelled(entry, path):
                    return entry
                if self._is_gone(entry, offline, looks_inside=copies < _MANY_COPIES):
                    for tail in _tails(entry.path or entry.stem or ""):
                        candidates[tail].append(entry.id or 0)
            if copies >= _MANY_COPIES:
                self._gone[sha256] = candidates
        for tail in _tails(path) if candidates else ():
            while candidates.get(tail):
                entry = self._ledger.entry(candidates[tail].popleft())
                if entry.sha256 == sha256 and self._is_gone(entry, offline, looks_inside=True):
                    return entry
        return None

    def _is_respelled(self, entry: Entry, path: str) -> bool:
        """The very same file, on a disk that ignores case."""
        with contextlib.suppress(OSError):
            if self.ignores_case and entry.path and folded(entry.path) == folded(path):
                return os.path.samefile(self.absolute(entry.path), self.absolute(path))
        return False

    def _is_gone(self, entry: Entry, offline: Collection[str], looks_inside: bool) -> bool:
        if entry.path is None:
            return True
        if entry.path.startswith(PIPED):
            return False
        path = self.absolute(entry.path)
        if not _holder(path):
            return not any(place in offline for place in (entry.path, *_parents(entry.path)))
        # Another known input lies there now, as after two folders have swapped names. A mere edit is no move.
        found = read_source(path).sha256 if looks_inside and os.path.isfile(path) else None
        return found not in (None, entry.sha256) and any(self._ledger.with_content(found))

    def name(self, entry: Entry, wanted: str, insists: bool) -> None:
        """Give the entry the stem `wanted`, or the nearest that is free. One that has a stem keeps it if it fits."""
        wanted = _harmless(wanted)
        if entry.stem is not None:
            fits = len(entry.stem) >= len(wanted) and self._full_stem(entry).endswith(os.sep + entry.stem)
            if entry.stem == wanted or not (insists or (entry.moved and not fits)):
                return
        longer = []
        if entry.path and not entry.path.startswith(PIPED):
            parts, depth = os.path.splitdrive(self._full_stem(entry))[1].split(os.sep)[1:], wanted.count(os.sep) + 1
            longer = [_harmless(os.sep.join(parts[-depth - more :])) for more in range(1, _MORE_PARENTS + 1)]
        self._rename(entry, itertools.chain([wanted], longer, _marked(wanted, entry)))

    def step_aside(self, entry: Entry) -> None:
        """Leave its stem to another."""
        if entry.stem:
            self._rename(entry, _marked(entry.stem, entry))
        self._ledger.save(entry)

    def holder_of(self, stem: str, entry: Entry) -> Entry | None:
        """The other entry, if any, whose outputs would have the same names."""
        # The page of `index.mid` is named like that of `index.mid.mid`.
        twins = {"index": [stem + ".mid"], "index.mid": [stem[:5]]}.get(folded(stem), [])
        for name in (stem, *twins):
            for other in self._ledger.named_like(name):
                if other.id != entry.id and (self.ignores_case or other.stem == name):
                    return other
        return None

    def distinct_file(self, name: str, entry: Entry) -> str:
        """The path as given, unless another row has it: then the same path by way of its parent folders."""
        if name == STDIN or not self._ledger.has_other_row_for(name, entry):
            return name
        whole, given = self.absolute(entry.path or ""), os.path.normpath(name)
        parts = whole.split(os.sep)[1:] if whole.endswith(os.sep + given) else []
        depth = given.count(os.sep) + 1
        detours = (os.sep.join([os.pardir] * up + parts[-depth - up :]) for up in range(1, len(parts) - depth + 1))
        return next((path for path in detours if not self._ledger.has_other_row_for(path, entry)), whole)

    def _full_stem(self, entry: Entry) -> str:
        return self.absolute(entry.path or "").removesuffix(".mid")

    def _rename(self, entry: Entry, stems: Iterator[str]) -> None:
        stem = next(stem for stem in stems if not self.holder_of(stem, entry))
        if stem == entry.stem:
            return
        names = {key: file_name(stem, key, self.ignores_case) for key in entry.outputs}
        moves = [(output.name, names[key]) for key, output in entry.outputs.items()]
        if not all(self._can_move(*move) for move in moves):
            return
        entry.stem, entry.moved = stem, entry.moved or bool(entry.summary)
        entry.outputs = {key: output._replace(name=names[key]) for key, output in entry.outputs.items()}
        self._ledger.save(entry)
        if moves:
            # Noted first, so that whoever opens the folder after a crash can finish them.
            self._ledger.set_fact("moves", moves)
            self._ledger.commit()
            self.finish_moves()

    def _can_move(self, old: str, new: str) -> bool:
        old, new = self.absolute(old), self.absolute(new)
        try:
            os.makedirs(os.path.dirname(new), exist_ok=True)
            os.lstat(new)
        except FileNotFoundError:
            return not self._is_input(old)
        except OSError:
            pass
        return False

    def finish_moves(self) -> None:
        if moves := self._ledger.fact("moves"):
            for old, new in ((self.absolute(old), self.absolute(new)) for old, new in moves):
                if os.path.lexists(old) and not os.path.lexists(new):
                    os.renames(old, new)
            self._ledger.set_fact("moves", None)
            self._ledger.commit()


def ignores_case(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, STATE.upper()))


def _harmless(stem: str) -> str:
    """An input folder may be named like one of the output folder's own files."""
    first, separator, _ = stem.partition(os.sep)
    return f"_{stem}" if separator and folded(first) in (STATE, SUMMARY, INDEX) else stem


def _marked(stem: str, entry: Entry) -> Iterator[str]:
    marked = f"{stem}~{(entry.sha256 or 'other')[:8]}"
    return itertools.chain([marked], (f"{marked}~{number}" for number in itertools.count(2)))


def _tails(path: str) -> list[tuple[str, ...]]:
    """The longest first, and the empty one last."""
    parts = tuple(path.split(os.sep)[-_TAIL:])
    return [parts[start:] for start in range(len(parts) + 1)]


def _parents(path: str) -> Iterator[str]:
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def _holder(path: str) -> str | None:
    """The file on disk that an input is read from: itself or its archive."""
    if os.path.lexists(path):
        return path
    return next((parent for parent in _parents(path) if has_archive_name(parent) and os.path.isfile(parent)), None)


def _alike(first: str, second: str) -> bool:
    with contextlib.suppress(OSError):
        return first == second or filecmp.cmp(first, second)
    return False
