"""Generated against camera-shot clips, with size, rate, length and codec made the same."""

from pathlib import Path

import cv2
import numpy as np
import torch

import fzip
from benchmarks.footage import WORK, footage
from fzip.config import load_config
from fzip.evaluation.metrics import clip_auc
from fzip.exhibit.scorers import model_images
from fzip.media.reader import Video
from fzip.media.sampling import Sampler
from fzip.media.writer import VideoWriter
from fzip.models.roles import Models

_SIDE, _FPS, _LENGTH = 240, 7, 14  # what the smallest, slowest and shortest clips allow


def matched(source: Path) -> Path | None:
    video, target = Video(source), WORK / "matched" / f"{source.stem}.mp4"
    indices = Sampler(video, load_config(fps=_FPS)).plan()[:_LENGTH, 0].astype(int)
    if len(indices) < _LENGTH:
        return None
    target.parent.mkdir(parents=True, exist_ok=True)
    with VideoWriter(target, (_SIDE, _SIDE), _FPS, crf="23") as writer:
        for t, frame in enumerate(video.select(indices)):
            side = min(frame.rgb.shape[:2])
            top, left = ((length - side) // 2 for length in frame.rgb.shape[:2])
            square = frame.rgb[top : top + side, left : left + side]
            writer.write(cv2.resize(square, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), t / _FPS)
    return target


@torch.no_grad()
def cues(clip: Path, dino: Models) -> dict[str, float]:
    """Each signed so that its authors expect generated clips to be higher."""
    frames = [frame.rgb for frame in Video(clip).frames()]
    tokens = dino.scorer.encode(model_images(dino, dino.scorer, frames))
    assert tokens.global_token is not None
    distances = tokens.global_token[:, 0].diff(dim=0).norm(dim=1)
    steps = torch.cat([tokens.global_token, tokens.patches], 1).flatten(1).diff(dim=0)
    turns = torch.cosine_similarity(steps[:-1], steps[1:]).clamp(-1, 1).acos()
    result = fzip.score(clip)
    return {
        "fzip priority": result.priority,
        "fzip mean frame score": float(result.score.amax((1, 2)).mean()),
        "D3: low spread of second differences": -float(distances.diff().std()),
        "ReStraV: mean turning angle": float(turns.mean()),
    }


def compare() -> None:
    dino = Models(load_config("paper", scorer="facebook/dinov2-small", layers=12), "score")
    clips = [
        (matched(c), kind == "generated")
        for kind in ("authentic", "generated")
        for c in footage(kind)
    ]
    rows = [(str(clip), cues(clip, dino), is_generated) for clip, is_generated in clips if clip]
    print(f"{np.sum([row[2] for row in rows])} generated of {len(rows)} clips")
    for name in rows[0][1]:
        print(
            f"{name:40}", clip_auc([(clip, (values[name], label)) for clip, values, label in rows])
        )
