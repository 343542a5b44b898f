"""The hash of an input, and the check that its bytes stay the same while they are examined."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from fzip.errors import InputError

_BLOCK_BYTES = 2**22  # between two heartbeats


class Identity:
    def __init__(
        self, path: Path, list_files: Callable[[], list[Path]], heartbeat: Callable[[], None]
    ) -> None:
        self._path, self._list_files, self._heartbeat = path, list_files, heartbeat
        self._sha256: str | None = None
        try:
            self.files = list_files()
            self._signature = self._stat()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error

    @property
    def sha256(self) -> str:
        if self._sha256 is None:
            try:
                digest = self._hash()
            except OSError as error:
                self.verify_unchanged()
                raise InputError(f"cannot read {error.filename}: {error.strerror}") from error
            self.verify_unchanged()
            self._sha256 = digest
        return self._sha256

    def verify_unchanged(self) -> None:
        try:
            unchanged = self._list_files() == self.files and self._has_same_bytes()
        except OSError:
            unchanged = False
        if not unchanged:
            raise InputError(
                f"{self._path} changed while it was being examined; "
                "run again when nothing is writing to it, or examine a copy",
                "changed",
            )

    def _has_same_bytes(self) -> bool:
        signature = self._stat()
        if signature == self._signature:
            return True
        # A touch or a chmod changes the signature too. Only the hash can tell them from a write.
        if self._sha256 is None or self._hash() != self._sha256:
            return False
        self._signature = signature
        return True

    def _stat(self) -> list[tuple[int, ...]]:
        """A writer can put the time of modification back, but not the time of change."""
        stats = (file.stat() for file in self.files)
        return [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats]

    def _hash(self) -> str:
        digest = hashlib.sha256()
        for path in self.files:
            with path.open("rb") as file:
                while block := file.read(_BLOCK_BYTES):
                    digest.update(block)
                    self._heartbeat()
        return digest.hexdigest()
