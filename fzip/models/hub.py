"""A whole copy of a hub model: from the Hugging Face cache or, failing that, downloaded to it."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import huggingface_hub as hub  # it imports its download machinery only on first use
from huggingface_hub import constants

from fzip.errors import ConfigError

TRANSFORMERS_CONFIG, OPEN_CLIP_CONFIG = "config.json", "open_clip_config.json"
_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHTS = ["model*.safetensors", "open_clip_model.safetensors"]
_PROBE_SECONDS = 5
_RATE_LIMITED = 429
_RETRY_SECONDS = (2, 8, 30)  # between attempts, where the hub names no time of its own
_MAX_WAIT_SECONDS = 300  # the hub counts requests in windows of five minutes


def snapshot(repo: str, revision: str, spec: str, *, needs_weights: bool) -> Path:
    cached = _cached(repo, revision)
    if (
        cached.is_dir()
        and (not needs_weights or _has_weights(cached))
        and _has_small_files(cached, _receipt(repo, revision), is_processor=not needs_weights)
    ):
        return cached
    for seconds in (*_RETRY_SECONDS, None):
        try:
            folder = _download(repo, revision, needs_weights)
            break
        except Exception as error:  # the hub client lets its HTTP library's own errors through
            response = _response(error)
            if seconds is None or response is None or response.status_code != _RATE_LIMITED:
                raise ConfigError(_explain(error, repo, spec, cached), "model") from error
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked), _MAX_WAIT_SECONDS) if asked.isdecimal() else seconds)
    if needs_weights and not _has_weights(folder):
        raise ConfigError(f"model {spec!r} has no safetensors weights on the hub", "model")
    return folder


def _store(repo: str) -> Path:
    """By the cache's documented layout: the hub's own look-up imports its whole HTTP client."""
    return Path(constants.HF_HUB_CACHE).expanduser() / f"models--{repo.replace('/', '--')}"


def _cached(repo: str, revision: str) -> Path:
    with suppress(OSError):  # a commit has no ref
        revision = (_store(repo) / "refs" / revision).read_text().strip() or revision
    return _store(repo) / "snapshots" / revision


def _receipt(repo: str, revision: str) -> Path:
    """Empty while fzip downloads the small files, and then the commit that they belong to."""
    return _store(repo) / ".fzip" / quote(revision, safe="")


def _has_small_files(folder: Path, receipt: Path, *, is_processor: bool) -> bool:
    """Other programs fetch only the files that they need, and leave no receipt."""

    def has(*patterns: str) -> bool:
        return any(file.exists() for pattern in patterns for file in folder.glob(pattern))

    commit = receipt.read_text() if receipt.exists() else None
    if commit == "":
        return False
    if not is_processor and has("open_clip_model.safetensors"):
        return commit == folder.name or has(OPEN_CLIP_CONFIG)
    if not is_processor and not has(TRANSFORMERS_CONFIG):
        return False
    writes = (
        is_processor or b"ForConditionalGeneration" in (folder / TRANSFORMERS_CONFIG).read_bytes()
    )
    has_tokenizer = has("tokenizer_config.json") and has("tokenizer.json", "*.model", "vocab.*")
    return commit == folder.name or (
        has("*processor_config.json") and (has_tokenizer or not writes)
    )


def _has_weights(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    if index.exists():
        shards = json.loads(index.read_bytes())["weight_map"].values()
        return all((folder / shard).exists() for shard in shards)
    return any(file.exists() for file in folder.glob("*model.safetensors"))


def _download(repo: str, revision: str, needs_weights: bool) -> Path:
    from huggingface_hub.errors import EntryNotFoundError

    def fetch(patterns: list[str]) -> Path:
        options: dict[str, Any] = {"allow_patterns": patterns, "ignore_patterns": "*/*"}
        return Path(hub.snapshot_download(repo, revision=revision, **options))

    # Fail in seconds where a download would retry for minutes.
    with suppress(EntryNotFoundError):
        url = hub.hf_hub_url(repo, TRANSFORMERS_CONFIG, revision=revision)
        hub.get_hf_file_metadata(url, timeout=_PROBE_SECONDS)
    receipt = _receipt(repo, revision)
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.write_text("")
    folder = fetch(_SMALL_FILES)
    receipt.write_text(folder.name)
    return fetch(_WEIGHTS) if needs_weights else folder


def _response(error: BaseException | None) -> Any:
    """The hub's answer behind an error, which its client may have wrapped in another."""
    while error is not None and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(error, "response", None)


def _explain(error: Exception, repo: str, spec: str, cached: Path) -> str:
    from huggingface_hub import errors

    response = _response(error)
    if isinstance(error, errors.GatedRepoError):
        return (
            f"model {spec!r} is gated: accept its terms at {constants.ENDPOINT}/{repo}, "
            "then log in with `hf auth login` or set HF_TOKEN"
        )
    if isinstance(error, errors.RevisionNotFoundError):
        return f"model {spec!r} names a revision that the hub does not have"
    if isinstance(error, errors.RepositoryNotFoundError):
        return f"model {spec!r} is not a folder and not on the hub; if it is private, set HF_TOKEN"
    if response is not None and response.status_code == _RATE_LIMITED:
        return f"the hub is limiting requests (429); later, run: fzip fetch --model {spec}"
    state = "is only partly cached" if cached.is_dir() else "is not a folder, is not cached"
    return (
        f"model {spec!r} {state} and cannot be downloaded ({type(error).__name__}); "
        f"with a network, run: fzip fetch --model {spec}"
    )
