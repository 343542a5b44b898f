"""What one task will do with every input: its settings, examiners, standard and models."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fzip import __version__
from fzip.answers.calibration import load_calibration, shipped_calibration
from fzip.answers.standard import Standard
from fzip.common.imports import without_collecting
from fzip.config import SCORE_SETTINGS, TOKEN_SETTINGS, Config, Task
from fzip.errors import ConfigError
from fzip.examiners.base import Examiner
from fzip.examiners.registry import RETIRED, chosen_examiners
from fzip.features.video import Feature
from fzip.media.facts.sidecar import sidecar_digest
from fzip.media.reader import Video

if TYPE_CHECKING:
    from fzip.models.loading import Models

MAP_OUTPUTS = frozenset({"tensors", "cues", "overlay", "page"})  # which show the score map
# What these settings name is identified by its contents, or they change no result.
_NOT_IDENTITY = {"preset", "scorer", "model", "processor", "calibration", "device", "dtype"}
_NOT_IDENTITY |= {"heads", "detector", "trust_list", "chunk_bytes", "max_pixels", "max_length"}


@dataclass(frozen=True)
class Plan:
    """It keeps nothing of an input.

    Attributes:
        config: As `for_task` gives it.
        standard: None where nothing can be judged, and so no examiner runs.
        loaded: The models in memory. Plans that share it load none twice.
    """

    task: Task
    config: Config
    examiners: list[Examiner]
    standard: Standard | None
    warnings: list[str]
    loaded: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, task: Task, config: Config, loaded: dict[Hashable, Any] | None = None) -> "Plan":
        examiners, failures = chosen_examiners(config)
        chosen = load_calibration(config.calibration) if config.calibration else None
        standard = None
        if chosen and not config.has_one_model:  # the paper's method gives maps alone
            standard = Standard.of(chosen, shipped_calibration(config.preset), examiners)
        warnings = [f"The examiner `{name}` cannot run ({why})." for name, why in failures.items()]
        for name in sorted(RETIRED.intersection(config.examiners or ())):
            warnings.append(f"The examiner `{name}` no longer exists, and was left out.")
        for key in TOKEN_SETTINGS if task == "score" else ():
            if getattr(config, key) != Config.model_fields[key].default:
                warnings.append(f"`{key}` is a setting of `prune` and `ask`; it did nothing here.")
        for key in SCORE_SETTINGS if task != "score" else ():
            if getattr(config, key):
                warnings.append(f"`{key}` is a setting of `score`; it did nothing here.")
        if task == "score" and config.library:
            from fzip.matching.library import Library

            Library(Path(config.library), write=False, create=False).close()  # or an error, now
        warnings += standard.warnings() if standard else []
        return cls(task, config, examiners, standard, warnings, {} if loaded is None else loaded)

    @cached_property
    def models(self) -> "Models":
        with without_collecting():
            from fzip.models.loading import Models  # it imports torch, which takes seconds

        return Models(self.config, self.task, self.loaded)

    @property
    def active(self) -> list[Examiner]:
        return self.examiners if self.standard else []

    @property
    def needs(self) -> Feature:
        return reduce(Feature.__or__, (examiner.needs for examiner in self.active), Feature.FILE)

    @property
    def wants_speech(self) -> bool:
        return self.task == "score" and self.config.speech

    @property
    def library(self) -> Path | None:
        return Path(self.config.library) if self.task == "score" and self.config.library else None

    def library_stamp(self) -> list[int] | None:
        """It changes whenever the library does."""
        if self.library is None:
            return None
        try:
            status = self.library.stat()
        except OSError as error:
            raise ConfigError(f"there is no library {self.library}", "library") from error
        return [status.st_size, status.st_mtime_ns]

    def wants_map(self, outputs: frozenset[str]) -> bool:
        """With no examiner, the map is all there is."""
        return bool(outputs & MAP_OUTPUTS) or self.task != "score" or not self.active

    def uses_models(self, outputs: frozenset[str]) -> bool:
        return Feature.MODELS in self.needs or self.wants_map(outputs)

    def load(self, outputs: frozenset[str]) -> None:
        """Download and load now all that an input may need, so that it counts against none."""
        if self.wants_map(outputs):
            self.models.load()
        for examiner in self.active:
            if Feature.MODELS in examiner.needs:
                examiner.load(self.models)
        if self.wants_speech:
            from fzip.models.speech import load_speech_model

            load_speech_model(self.config.device)

    def identity(
        self, video: Video, outputs: frozenset[str], library_stamp: list[int] | None = None
    ) -> list[Any]:
        """All that shapes the result of one input, with the library as it is now unless given."""
        unused = TOKEN_SETTINGS if self.task == "score" else ()
        models, standard = self.models if self.uses_models(outputs) else None, self.standard
        return [
            [__version__, video.sha256, sidecar_digest(video), sorted(outputs)],
            self.config.model_dump(exclude={*_NOT_IDENTITY, *unused}),
            {examiner.name: [examiner.version, examiner.identity] for examiner in self.examiners},
            standard and [standard.chosen.sha256, standard.shipped.sha256],
            models and {role: files.revision for role, files in models.weights.items()},
            models and [str(models.dtype), str(models.deep_dtype)],
            # The path too: a library's entry for this very file is no match, but a twin's is.
            self.library and [str(video.path.absolute()), library_stamp or self.library_stamp()],
        ]
