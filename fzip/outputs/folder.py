"""Result folders that appear whole or not at all, even when runs are killed or overlap."""

import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from fzip.errors import ConfigError, OutputError

OUTPUTS = frozenset({"report", "tensors", "overlay", "page"})
RESULT_NAME = re.compile(r".*\.(score|prune|eval)-[0-9a-f]{12}", re.DOTALL)
_STAGING = ".fzip-tmp-"
_MAX_STEM_BYTES = 200


def parse_outputs(names: str) -> frozenset[str]:
    """The report is always written: it is what marks a result as finished."""
    chosen = {name.strip().lower() for name in names.split(",")} | {"report"}
    if unknown := chosen - OUTPUTS:
        raise ConfigError(f"unknown output {min(unknown)!r}; use {', '.join(sorted(OUTPUTS))}")
    return frozenset(chosen)


def result_name(source: Path, command: str, identity: object) -> str:
    stem = os.fsencode(source.absolute().stem)[:_MAX_STEM_BYTES].decode(errors="ignore")
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    return f"{stem}.{command}-{digest[:12]}"


@contextmanager
def _workspace(parent: Path) -> Iterator[Path]:
    """A hidden folder, locked for as long as its owner lives."""
    folder = parent / (_STAGING + secrets.token_hex(8))
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            try:
                folder.mkdir()
                yield folder
            finally:
                _discard(folder)
    except OSError as error:
        raise OutputError(f"cannot write to {parent}: {error.strerror or error}") from error


@contextmanager
def staged_folder(target: Path, *, replace: bool) -> Iterator[Path]:
    """Fill the folder that this yields; it then becomes `target` in one rename."""
    with _workspace(target.parent) as workspace:
        (new := workspace / "new").mkdir()
        yield new
        if replace:
            with suppress(FileNotFoundError):
                target.rename(workspace / "old")
        try:
            new.rename(target)
        except OSError:
            if not (target / "report.json").exists():  # else another run has just written the same
                raise


def write_whole(target: Path, text: str, encoding: str = "utf-8") -> None:
    with _workspace(target.parent) as workspace:
        (workspace / "new").write_text(text, encoding, newline="")
        (workspace / "new").replace(target)


def sweep(parent: Path) -> None:
    """Clear what dead runs left half written. A live run still holds its lock."""
    for lock in parent.glob(f"{_STAGING}*.lock"):
        with suppress(Timeout, OSError), FileLock(lock, blocking=False):
            _discard(lock.with_suffix(""))


def _discard(workspace: Path) -> None:
    shutil.rmtree(workspace, ignore_errors=True)
    with suppress(OSError):
        Path(f"{workspace}.lock").unlink()
