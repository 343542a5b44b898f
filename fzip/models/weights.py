"""Find a model's files: in a folder, in the Hugging Face cache or, failing that, on the hub."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub as hub

from fzip.errors import ConfigError

OPEN_CLIP = "open_clip:"
_PROBE_SECONDS = 5
_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_TRANSFORMERS_CONFIG, _OPEN_CLIP_CONFIG = "config.json", "open_clip_config.json"


@dataclass(frozen=True)
class Weights:
    name: str  # as the user knows it, without a revision
    revision: str  # a hub commit, or a hash of local files
    path: Path

    def read_json(self, filename: str) -> dict[str, Any]:
        try:
            document: dict[str, Any] = json.loads((self.path / filename).read_bytes())
        except (OSError, ValueError) as error:
            raise ConfigError(f"cannot read {filename} of {self.name}: {error}", "model") from error
        return document

    @property
    def family(self) -> str:
        if self.name.startswith(OPEN_CLIP) or not (self.path / _TRANSFORMERS_CONFIG).exists():
            return "open_clip"
        return str(self.read_json(_TRANSFORMERS_CONFIG).get("model_type", "open_clip"))


def locate(spec: str, *, needs_weights: bool = True) -> Weights:
    """Resolve a hub id[@revision], a folder or open_clip:NAME[@TAG], downloading if need be."""
    if spec.startswith(OPEN_CLIP):
        return _locate_open_clip(spec)
    if (folder := Path(spec).expanduser()).is_dir():
        configs = (folder / name for name in (_TRANSFORMERS_CONFIG, _OPEN_CLIP_CONFIG))
        if needs_weights and not any(path.exists() for path in configs):
            raise ConfigError(f"{spec} is not a model folder: it has no config.json", "model")
        return Weights(spec, _digest(folder), folder)
    repo, _, revision = spec.partition("@")
    folder = _snapshot(repo, revision or None, spec, _has_weights if needs_weights else Path.exists)
    return Weights(repo, folder.name, folder)


def _locate_open_clip(spec: str) -> Weights:
    name, _, tag = spec.removeprefix(OPEN_CLIP).partition("@")
    if name.startswith(("local-dir:", "hf-hub:")) or Path(name).is_dir():
        found = locate(
            spec.removeprefix(OPEN_CLIP).removeprefix("local-dir:").removeprefix("hf-hub:")
        )
        return Weights(spec, found.revision, found.path)
    if Path(tag).is_file():
        return Weights(spec, _digest(Path(tag)), Path(tag))

    import open_clip

    repo = open_clip.get_pretrained_cfg(name, tag).get("hf_hub", "").rstrip("/")
    if not repo:
        tags = ", ".join(open_clip.list_pretrained_tags_by_model(name)) or "none"
        raise ConfigError(
            f"{spec} names no pretrained weights; use open_clip:{name}@TAG (known tags: {tags})",
            "model",
        )
    folder = _snapshot(repo, None, spec, _has_weights)
    return Weights(spec, folder.name, folder)


def _snapshot(repo: str, revision: str | None, spec: str, whole: Callable[[Path], bool]) -> Path:
    cached = _cached(repo, revision)
    if cached and whole(cached):
        return cached
    try:
        _probe(repo, revision)
        # Weights come last, so that having them means having everything.
        for patterns in (_SMALL_FILES, ["model*.safetensors", "open_clip_model.safetensors"]):
            folder = hub.snapshot_download(
                repo, revision=revision, allow_patterns=patterns, ignore_patterns="*/*"
            )
    except Exception as error:  # the hub client lets its HTTP library's own errors through
        raise ConfigError(
            f"model {spec!r} is not a folder, is not cached and cannot be downloaded "
            f"({type(error).__name__}); with a network, run: fzip fetch --model {spec}",
            "model",
        ) from error
    if not whole(Path(folder)):
        raise ConfigError(f"model {spec!r} has no safetensors weights on the hub", "model")
    return Path(folder)


def _cached(repo: str, revision: str | None) -> Path | None:
    for name in (_TRANSFORMERS_CONFIG, _OPEN_CLIP_CONFIG, "preprocessor_config.json"):
        try:
            if isinstance(path := hub.try_to_load_from_cache(repo, name, revision=revision), str):
                return Path(path).parent
        except ValueError:  # not a valid hub id; the download says so
            break
    return None


def _probe(repo: str, revision: str | None) -> None:
    """Fail in seconds where a download would retry for minutes."""
    url = hub.hf_hub_url(repo, _TRANSFORMERS_CONFIG, revision=revision)
    with suppress(hub.errors.EntryNotFoundError):
        hub.get_hf_file_metadata(url, timeout=_PROBE_SECONDS)


def _has_weights(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    if index.exists():
        shards = json.loads(index.read_bytes())["weight_map"].values()
        return all((folder / shard).exists() for shard in shards)
    return any(folder.glob("*model.safetensors"))


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.is_file() and not file.name.startswith("."):
            with file.open("rb") as contents:
                digest.update(hashlib.file_digest(contents, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"
