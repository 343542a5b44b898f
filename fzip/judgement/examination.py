"""The parts of one run, chosen once from the config: models, a scorer, examiners and a standard."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from fzip.common.progress import Monitor
from fzip.config import Command, Config
from fzip.errors import ConfigError
from fzip.examiners.base import Opinion
from fzip.examiners.registry import chosen_examiners
from fzip.exhibit.exhibit import Exhibit, Signal
from fzip.exhibit.scan import Watcher, scan
from fzip.exhibit.scorers import SCORERS, Scorer
from fzip.judgement.calibration import Standard, load_calibration, load_standard, shaping_settings
from fzip.judgement.judge import Judgement, judge
from fzip.media.reader import Video
from fzip.models.roles import Models
from fzip.signals.cues import CUES
from fzip.signals.fusion import weighted_cues


class Examination:
    """It keeps nothing of an input, so one serves any number of them."""

    def __init__(self, config: Config, command: Command = "score") -> None:
        if unknown := set(weighted_cues(config.weights)) - CUES.keys():
            raise ConfigError(f"unknown cue {min(unknown)!r} in weights; use {', '.join(CUES)}")
        self.config, self.models = config, Models(config, command)
        self.examiners = chosen_examiners(config)
        if config.calibration:
            load_calibration(config.calibration)  # a bad one should fail before any download
        # The paper's method gives maps alone, and without a calibration nothing can be judged.
        self._seeks_events = bool(config.calibration) and not config.has_one_model

    @cached_property
    def settings(self) -> dict[str, str]:
        """Those that a calibration holds for."""
        return shaping_settings(self.config, self.examiners, self.models.weights["scorer"].revision)

    @cached_property
    def standard(self) -> Standard | None:
        if not self._seeks_events:
            return None
        return load_standard(self.config, self.examiners, self.settings)

    def open(self, path: Path, monitor: Monitor) -> Video:
        options = self.config.model_dump(include={"stream", "sequence", "max_pixels", "max_length"})
        return Video(path, heartbeat=monitor.heartbeat, **options)

    def examine(
        self,
        video: Video,
        monitor: Monitor,
        *,
        components: bool = False,
        watch: Watcher = lambda _: None,
    ) -> Judgement:
        """`components` keeps the maps that the score is made of, which take much more room."""
        exhibit = self.scan(video, monitor, components=components, watch=watch)
        opinions = self.opinions(exhibit, monitor)
        with monitor.stage("findings"):
            return judge(exhibit, opinions, self.standard)

    def scan(
        self,
        video: Video,
        monitor: Monitor,
        *,
        components: bool = False,
        watch: Watcher = lambda _: None,
    ) -> Exhibit:
        active = self.examiners if self._seeks_events else []
        readers = {e.name: e.read for e in active if Signal.GLIMPSES in e.needs}
        scorer = self._scorer(video, monitor)
        return scan(
            video, scorer, self.models, monitor, readers=readers, components=components, watch=watch
        )

    def opinions(self, exhibit: Exhibit, monitor: Monitor) -> dict[str, Opinion]:
        """By the name of each chosen examiner."""
        uncalibrated = None if self._seeks_events else "these settings have no calibration"
        opinions = {}
        for examiner in self.examiners:
            with monitor.stage("findings"):
                reason = uncalibrated or exhibit.lacks(examiner.needs)
                opinion = Opinion(skipped=reason) if reason else examiner.examine(exhibit)
            signed = [replace(finding, examiner=examiner.name) for finding in opinion.findings]
            opinions[examiner.name] = replace(opinion, findings=[] if opinion.skipped else signed)
        return opinions

    def _scorer(self, video: Video, monitor: Monitor) -> Scorer:
        return SCORERS[self.config.method](self.models, monitor)
