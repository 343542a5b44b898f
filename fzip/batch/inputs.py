"""Expand files, folders and lists into the inputs of a run."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from os.path import lexists
from pathlib import Path

from fzip.errors import ConfigError
from fzip.media.suffixes import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from fzip.outputs.folder import RESULT_NAME

_MEDIA = IMAGE_SUFFIXES | VIDEO_SUFFIXES | {""}


def read_list(source: str) -> list[str]:
    """Paths from a file or `-`: NUL-separated if there is a NUL, else one a line."""
    try:
        data = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    except OSError as error:
        raise ConfigError(f"--from {source}: {error.strerror}") from error
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise ConfigError(f"--from {source} is UTF-16 text; save it as UTF-8")
    text = data.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        return [name for name in text.split("\0") if name.strip()]
    lines = (line for line in re.split("\r?\n", text) if line.strip())
    parts = (part for line in lines for part in ([line] if lexists(line) else line.split("\r")))
    return [name for part in parts if part.strip() and (name := _as_meant(part))]


def _as_meant(line: str) -> str:
    """Without the spaces and quotes that editors and shells add, unless a file has that name."""
    bare = line.strip()
    is_quoted = len(bare) > 1 and bare[0] == bare[-1] and bare[0] in "\"'"
    readings = [line, line.rstrip(), bare, bare[1:-1] if is_quoted else bare]
    return next(filter(lexists, readings), readings[-1])


def expand(
    names: Iterable[str], *, sequence: bool, on_skip: Callable[[str], None] = lambda _: None
) -> list[str]:
    """Each input once, in order. A folder stands for the videos and images under it."""
    inputs: dict[str, None] = {}
    seen: set[str] = set()
    for name in names:
        is_folder = os.path.isdir(name) and not sequence
        inputs.update(dict.fromkeys(_walk(name, on_skip, seen) if is_folder else [name]))
    return list(inputs)


def _walk(top: str, on_skip: Callable[[str], None], seen: set[str]) -> Iterator[str]:
    """Links come last, so that a folder that is also linked to is listed under its own name."""
    unreadable: list[OSError] = []
    roots = [top]
    for root in roots:  # it grows as links are met
        for folder, subfolders, files in os.walk(root, onerror=unreadable.append):
            if (real := os.path.realpath(folder)) in seen:
                subfolders.clear()
                continue
            seen.add(real)
            subfolders[:] = sorted(
                name for name in subfolders if name[0] != "." and not RESULT_NAME.fullmatch(name)
            )
            roots += filter(os.path.islink, (os.path.join(folder, name) for name in subfolders))
            for name in sorted(name for name in files if name[0] != "."):
                if Path(name).suffix.lower() in _MEDIA:
                    yield os.path.join(folder, name)
                else:
                    on_skip(os.path.join(folder, name))
    yield from (error.filename for error in unreadable)  # so that each gets an error of its own


def shard(inputs: list[str], spec: str) -> list[str]:
    """Part i of n. Shard n is shard 0, so an array may count from 0 or from 1."""
    match = re.fullmatch(r"(\d+)/([1-9]\d*)", spec)
    if not match or int(match[1]) > int(match[2]):
        raise ConfigError(f"--shard must be i/n with i from 0 to n, got {spec!r}")
    index, total = int(match[1]), int(match[2])

    def bucket(name: str) -> int:
        return int.from_bytes(hashlib.sha256(os.fsencode(os.path.normpath(name))).digest()) % total

    return [name for name in inputs if bucket(name) == index % total]
