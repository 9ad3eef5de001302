"""Telling which of a source's files have changed since they were last read."""

import hashlib
from pathlib import Path

from stillhere.tasks.ingest.changes import Changes, Plan
from stillhere.tasks.ingest.memory import File, Memory

_BLOCK = 1 << 20


class Files:
    def __init__(self, changes: Changes, plan: Plan, folders: list[Path]) -> None:
        """A file is known by its path within the first of `folders` that holds it."""
        self._before, self._read_with = changes.before.files, changes.read_with
        self._plan, self._folders = plan, folders
        self._by_content = {file.content: file for file in self._before.values()}
        self._now: dict[Path, File] = {}
        self._new: set[Path] = set()
        # For a file that still begins with all that it was, how many bytes that is.
        self.kept_bytes: dict[Path, int] = {}
        # Files with nothing new, which are read again for their name, the code or the settings.
        self.reread: set[Path] = set()

    def changed(self, path: Path, *, may_grow: bool = False) -> bool:
        """Whether a file must be read. One that `may_grow` is a log, to which rows are appended."""
        if path not in self._now:
            last = self._before.get(self._key(path))
            now = self._now[path] = self._look_at(path, last, may_grow=may_grow)
            is_as_before = self.kept_bytes.get(path) == now.stamp[0]
            same = last if is_as_before else None if last else self._by_content.get(now.content)
            if not same:
                self._new.add(path)
            elif same.is_settled or self._plan == Plan.SETTLE:
                now.is_settled = True
            elif not last or last.read_with != self._read_with or self._plan == Plan.REPLACE:
                self.reread.add(path)
        return path in self._new or path in self.reread

    def content(self, path: Path) -> str:
        """The digest of a file that `changed` has been asked about."""
        return self._now[path].content or ""

    def is_reread(self, file: str | None) -> bool:
        """Whether the staged rows' `file`, which may lack its folder or suffix, is in `reread`."""
        spellings = (each for path in self.reread for each in (path, path.with_suffix("")))
        return any(each.as_posix().endswith(file or "") for each in spellings)

    def are_all_there(self) -> bool:
        """Whether this read has met all the files of earlier reads, under any names."""
        return not self._missing()

    def note_in(self, memory: Memory) -> None:
        now = {self._key(path): file for path, file in self._now.items()}
        missing = self._missing()
        memory.is_only_copy |= not missing.keys().isdisjoint(now)
        memory.files = missing | now

    def _missing(self) -> dict[str, File]:
        kept, contents = set(map(self._key, self.kept_bytes)), set(map(self.content, self._now))
        return {
            key: file
            for key, file in self._before.items()
            if key not in kept and file.content not in contents
        }

    def _key(self, path: Path) -> str:
        inside = (path.relative_to(each) for each in self._folders if path.is_relative_to(each))
        return str(next(inside, path))

    def _look_at(self, path: Path, last: File | None, *, may_grow: bool) -> File:
        status = path.stat()
        # The change time cannot be set back by a program, so an equal stamp is an equal file.
        stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        old_size = last.stamp[0] if last else 0
        if last and last.content and last.stamp == stamp:
            start = content = last.content
        else:
            start, content = _digests(path, old_size if may_grow else status.st_size)
        if last and (last.content == start if last.content else old_size == status.st_size):
            self.kept_bytes[path] = old_size
        return File(stamp=stamp, content=content, read_with=self._read_with)


def _digests(path: Path, size: int) -> tuple[str, str]:
    """Of the first `size` bytes, and of the whole."""
    digest = hashlib.sha1(usedforsecurity=False)
    with path.open("rb") as file:
        while size and (block := file.read(min(size, _BLOCK))):
            digest.update(block)
            size -= len(block)
        start = digest.hexdigest()
        return start, hashlib.file_digest(file, lambda: digest).hexdigest()
