"""The models of one configuration. Each loads on first use and then serves every input."""

from functools import cached_property
from typing import TYPE_CHECKING, cast

from fzip.config import Command, Config
from fzip.errors import ConfigError
from fzip.models.base import Encoder, Request
from fzip.models.devices import resolve_device, resolve_dtype
from fzip.models.registry import ENCODERS, VLMS, encoder_class
from fzip.models.weights import Weights, locate

if TYPE_CHECKING:
    from fzip.models.projected import ProjectedTower

_LOADING_SETTINGS = {"method", "layers", "scorer_size", "device", "dtype", "fast", "preprocess"}


class Models:
    def __init__(self, config: Config, command: Command) -> None:
        self.config, self.command = config, command
        self.device = resolve_device(config.device)
        self.dtype = resolve_dtype(config.dtype, self.device)

    @cached_property
    def weights(self) -> dict[str, Weights]:
        """The files of each role that the command uses."""
        config = self.config
        roles = {"scorer": config.scorer}
        if self.command != "score":
            roles["model"] = config.model
        located = {spec: locate(spec) for spec in set(roles.values())}
        weights = {role: located[spec] for role, spec in roles.items()}
        if config.processor:
            weights["processor"] = locate(config.processor, needs_weights=False)
        return weights

    @cached_property
    def scorer(self) -> Encoder:
        """Makes the score map."""
        if self.config.method == "paper":
            return self.model
        return self._load("scorer", self.config.layers, self.config.scorer_size)

    @cached_property
    def model(self) -> Encoder:
        """Supplies the tokens that are kept."""
        if self.config.method == "paper":
            return self._load("scorer", self.config.layers, self.config.scorer_size)
        return self._load("model")

    @property
    def vlm(self) -> "ProjectedTower":
        """`model`, for the settings and commands under which loading has checked that it is one."""
        return cast("ProjectedTower", self.model)

    def serves(self, other: "Models") -> bool:
        """Whether `other` would load just what this has."""
        mine, theirs = (m.config.model_dump(include=_LOADING_SETTINGS) for m in (self, other))
        return mine == theirs and self.weights == other.weights

    def load(self) -> None:
        _ = self.scorer if self.command == "score" else (self.model, self.scorer)

    def _load(self, role: str, layers: int | None = None, size: int | None = None) -> Encoder:
        config, weights = self.config, self.weights[role]
        request = Request(weights, self.device, self.dtype, layers, size)
        keeps_tokens = role == "model" or config.method == "paper"
        language = keeps_tokens and self.command == "ask"
        encoder = encoder_class(weights, VLMS if language else ENCODERS)
        loaded: Encoder
        if weights.family in VLMS:
            loaded = encoder(request, processor=self.weights.get("processor"), language=language)
        elif keeps_tokens and (config.fast or config.preprocess == "native"):
            raise ConfigError(
                f"--fast and --preprocess native need a VLM, but {weights.name} is a bare encoder"
            )
        else:
            loaded = encoder(request)
        return loaded
