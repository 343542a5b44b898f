"""Thresholds, and the false alarms that they gave on footage known to be untouched."""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from fzip.common.documents import read_mapping, validate
from fzip.config import PRESETS, Config
from fzip.errors import ConfigError
from fzip.findings.detect import resolve
from fzip.findings.events import KINDS, Candidate

FORMAT_VERSION = 1
# No threshold goes below these, however quiet the footage: under them, ordinary motion qualifies.
FLOORS = {"region": 2.0, "map": 2.0, "shake": 1.1, "jump": 2.0, "freeze": 8.0, "loop": 2.3}
_HEADROOM = 1.1
_MAX_BYTES = 2**26  # it lists its sources
_SHAPING = {"method", "layers", "scorer_size", "grid", "weights", "persistence", "birth_weight"}
_SHAPING |= {"epsilon", "iterations", "birth_cost", "death_cost"}


class Source(BaseModel):
    name: str
    sha256: str
    seconds: float


class Calibration(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format_version: int = Field(ge=1, le=FORMAT_VERSION)
    thresholds: dict[str, PositiveFloat]
    minutes: float
    false_alarms: int
    false_alarms_per_minute: float  # an upper bound, at 95% confidence
    settings: dict[str, str]
    sources: list[Source]

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def voided_by(self, settings: dict[str, str]) -> list[str]:
        return sorted(key for key, value in self.settings.items() if settings.get(key) != value)


def strength(candidate: Candidate, thresholds: dict[str, float]) -> float:
    """In thresholds. An ordinary event has none, so it stands at 1."""
    name = KINDS[candidate.kind].threshold
    return candidate.value / thresholds[name] if name else 1.0


def passing(candidates: list[Candidate], thresholds: dict[str, float]) -> list[Candidate]:
    return [candidate for candidate in candidates if strength(candidate, thresholds) >= 1]


def shaping_settings(config: Config, scorer_revision: str) -> dict[str, str]:
    """The settings that a calibration holds for."""
    values = config.model_dump(include=_SHAPING)
    values["weights"] = json.dumps(config.weights, sort_keys=True)
    return {"scorer": scorer_revision} | {key: str(value) for key, value in values.items()}


def load_calibration(name: str) -> Calibration:
    """By a preset's name, or from a file."""
    shipped = PRESETS / "calibrations" / f"{name}.yaml"
    path = shipped if name.isalpha() and shipped.is_file() else Path(name)
    calibration = validate(Calibration, read_mapping(path, _MAX_BYTES), f"calibration {name}")
    if not calibration.thresholds.keys() & FLOORS.keys():
        raise ConfigError(f"calibration {name} has none of the thresholds {', '.join(FLOORS)}")
    return calibration.model_copy(update={"thresholds": FLOORS | calibration.thresholds})


def fit_calibration(
    clips: Iterable[list[Candidate]],
    sources: Sequence[Source],
    settings: dict[str, str],
    rate: float,
) -> Calibration:
    """The lowest thresholds that leave at most `rate` alarms a minute on the sources.

    The alarms that are allowed go to the candidates furthest above their floors, so that one
    glitch in the footage does not deafen its detector. The score passes its floor in any lively
    scene, so its candidates come last.
    """
    minutes = sum(source.seconds for source in sources) / 60
    events = (c for candidates in clips for c in resolve(passing(candidates, FLOORS)))
    seen = [(name, c.value) for c in events if (name := KINDS[c.kind].threshold)]
    seen.sort(key=lambda item: (item[0] == "map", -item[1] / FLOORS[item[0]]))
    thresholds = dict(FLOORS)
    for name, value in seen[math.floor(rate * minutes) :]:
        thresholds[name] = max(thresholds[name], round(value * _HEADROOM, 2))
    alarms = sum(value >= thresholds[name] for name, value in seen)
    return Calibration(
        format_version=FORMAT_VERSION,
        thresholds=thresholds,
        minutes=round(minutes, 2),
        false_alarms=alarms,
        false_alarms_per_minute=_round_up(poisson_upper_bound(alarms) / minutes),
        settings=settings,
        sources=list(sources),
    )


def poisson_upper_bound(events: int) -> float:
    """The 95% upper bound on a Poisson mean (Wilson-Hilferty): about 3 when none was seen."""
    n = events + 1
    return n * (1 - 1 / (9 * n) + 1.645 / (3 * math.sqrt(n))) ** 3


def _round_up(rate: float) -> float:
    """To one significant figure, which is all that a count of rare events supports."""
    step = 10.0 ** math.floor(math.log10(rate))
    return float(f"{math.ceil(rate / step) * step:.1g}")
