"""`fzip.inspect`."""

import os
from pathlib import Path
from typing import Any

from fzip.config import Config, load_config
from fzip.media.facts.gather import gather_facts
from fzip.media.facts.model import FileFacts
from fzip.media.reader import Video

StrPath = str | os.PathLike[str]


def inspect(path: StrPath, *, config: StrPath = "default", **settings: Any) -> dict[str, Any]:
    """What a video or image says of itself: `file` in its report. It loads no model and no torch.

    The settings that matter are `trust_list`, `location`, `stream`, `sequence` and the limits.
    """
    return inspect_file(Path(path), load_config(config, **settings)).model_dump(mode="json")


def inspect_file(path: Path, config: Config) -> FileFacts:
    """It is opened as `score` opens it, so the two refuse the same inputs in the same words."""
    options = config.model_dump(include={"stream", "sequence", "max_pixels", "max_length"})
    video = Video(path, **options)
    facts = gather_facts(video, trust_list=config.trust_list, location=config.location)
    video.verify_unchanged()
    return facts
