"""One command on one input: examine it, keep tokens if it does, and describe the result."""

from pathlib import Path

from fzip import __version__
from fzip.common.progress import Monitor
from fzip.config import Command, Config
from fzip.exhibit.room import check_room
from fzip.judgement.examination import Examination
from fzip.media.reader import Video
from fzip.outputs.analysis import Analysis
from fzip.outputs.describe import describe
from fzip.outputs.folder import OUTPUTS, result_name

# What these settings name is identified by its contents, or they change no result.
_NOT_IDENTITY = {"preset", "scorer", "model", "processor", "calibration", "device", "dtype"}
_NOT_IDENTITY |= {"heads", "trust_list", "chunk_bytes", "max_pixels", "max_length"}


class Pipeline:
    def __init__(self, config: Config, command: Command) -> None:
        self.config, self.command = config, command
        self.examination = Examination(config, command)
        self.models, self.open = self.examination.models, self.examination.open

    def identity(self, video: Video) -> list[object]:
        """All that shapes a result, but for the choice of outputs."""
        standard = self.examination.standard
        return [
            __version__,
            video.sha256,
            self.config.model_dump(exclude=_NOT_IDENTITY),
            {role: weights.revision for role, weights in self.models.weights.items()},
            {e.name: [e.version, e.identity] for e in self.examination.examiners},
            standard and [standard.chosen.sha256, standard.thresholds],
            str(self.models.dtype),
        ]

    def analyse(
        self,
        video: Video,
        monitor: Monitor,
        outputs: frozenset[str] = OUTPUTS,
        destination: Path | None = None,
    ) -> Analysis:
        """It keeps only what `outputs` need, and first sees that `destination` has room."""
        keeps, examination = self.models.keeps_tokens, self.examination
        components = "tensors" in outputs or (keeps and self.config.sampling == "even")
        check_room(video, self.models.config, components=components, output=destination)
        if keeps:  # imported here, as they bring in transformers, which takes seconds
            from fzip.vlm.pruning import prune
            from fzip.vlm.studying import study

            studied = study(video, examination, monitor, components=components)
            judgement, kept = studied.judgement, prune(studied, examination, monitor)
        else:
            judgement, kept = examination.examine(video, monitor, components=components), None
        video.verify_unchanged()
        return describe(judgement, kept, self.examination)


def folder_name(path: Path, command: str, identity: list[object], outputs: frozenset[str]) -> str:
    return result_name(path, command, [*identity, sorted(outputs)])
