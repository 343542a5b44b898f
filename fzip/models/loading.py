"""The models that one configuration names. Each is loaded on first use, and then kept."""

import logging
from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from fzip.common.imports import without_collecting
from fzip.config import Config, Task
from fzip.errors import ConfigError
from fzip.models.backbone import Backbone
from fzip.models.base import Encoder, Request
from fzip.models.devices import deep_dtype, if_out_of_memory, resolve_device, resolve_dtype
from fzip.models.heads import BACKBONES, BackboneTokens
from fzip.models.registry import ENCODERS, VLMS, encoder_class
from fzip.models.weights import Weights, locate

if TYPE_CHECKING:
    from fzip.models.classifier import Classifier
    from fzip.models.projected import ProjectedTower

_log = logging.getLogger(__name__)
_Loaded = TypeVar("_Loaded")


class Models:
    """`loaded` holds what is in memory. Configurations that share it load no model twice."""

    def __init__(
        self, config: Config, task: Task = "score", loaded: dict[Hashable, Any] | None = None
    ) -> None:
        self.config, self._task, self.keeps_tokens = config, task, task != "score"
        self._loaded = {} if loaded is None else loaded
        self.device = resolve_device(config.device)
        self.dtype = resolve_dtype(config.dtype, self.device)
        self.deep_dtype = deep_dtype(config.dtype, self.device)

    @cached_property
    def weights(self) -> dict[str, Weights]:
        """The files of each role that the command uses."""
        config = self.config
        weights = {"scorer": self._once(locate, config.scorer)}
        if self.keeps_tokens:
            weights["model"] = self._once(locate, config.model)
        if config.processor:
            weights["processor"] = self._once(_locate_processor, config.processor)
        return weights

    @cached_property
    def scorer(self) -> Encoder:
        """Makes the score map."""
        request = self._request(self.weights["scorer"], self.config.layers, self.config.scorer_size)
        if getattr(encoder_class(request.weights), "frames_per_token", 1) > 1:
            raise ConfigError(
                f"{request.weights.name} merges frames, so it cannot score one against the next; "
                "name it with --model, under the default or the fast preset",
                "model",
            )
        if self.config.has_one_model:
            return self._supplier(request)
        return self._once(_load_scorer, request, self.weights.get("processor"))

    @cached_property
    def model(self) -> Encoder:
        """Supplies the tokens that are kept."""
        if self.config.has_one_model:
            return self.scorer
        return self._supplier(self._request(self.weights["model"]))

    @property
    def vlm(self) -> "ProjectedTower":
        """`model`, for the settings and commands under which loading has checked that it is one."""
        return cast("ProjectedTower", self.model)

    def tokens(self, backbone: str, rgb: np.ndarray, depth: int) -> BackboneTokens:
        """What the learned examiners read of an RGB picture, from the first `depth` layers."""
        return self.backbone(backbone)(rgb, depth)

    def backbone(self, name: str) -> Backbone:
        return self._once(_load_backbone, name, self.device, self.deep_dtype)

    def classifier(self, weights: Weights) -> "Classifier":
        """The image classifier of `--detector`."""
        return self._once(_load_classifier, self._request(weights), self.config.detector_label)

    def load(self) -> dict[str, Encoder]:
        """The encoders that the command uses, by role."""
        return ({"model": self.model} if self.keeps_tokens else {}) | {"scorer": self.scorer}

    def _once(self, load: Callable[..., _Loaded], *arguments: Hashable) -> _Loaded:
        if (key := (load, *arguments)) not in self._loaded:
            advice = "free some, or choose another --device, --dtype or model"
            full = ConfigError(
                f"{self.device} has too little memory for a model; {advice}", "device"
            )
            with if_out_of_memory(full), without_collecting():
                self._loaded[key] = load(*arguments)
        return self._loaded[key]

    def _request(
        self, weights: Weights, layers: int | None = None, size: int | None = None
    ) -> Request:
        return Request(weights, self.device, self.dtype, layers, size)

    def _supplier(self, request: Request) -> Encoder:
        weights, config = request.weights, self.config
        answers, processor = self._task == "ask", self.weights.get("processor")
        encoder_class(weights, VLMS if answers else ENCODERS)
        if weights.family not in VLMS and (config.fast or config.preprocess == "native"):
            raise ConfigError(
                f"--fast and --preprocess native need a VLM, but {weights.name} is a bare encoder"
            )
        # A whole VLM that is in memory already serves for its tower too.
        is_whole = answers or (_load_supplier, request, processor, True) in self._loaded
        return self._once(_load_supplier, request, processor, is_whole)


def _load(request: Request, processor: Weights | None, language: bool = False) -> Encoder:
    _log.info("loading %s on %s in %s", request.weights.name, request.device, request.dtype)
    encoder: Callable[..., Encoder] = encoder_class(request.weights)
    if request.weights.family in VLMS:
        return encoder(request, processor=processor, language=language)
    return encoder(request)


def _locate_processor(spec: str) -> Weights:
    return locate(spec, needs_weights=False)


@lru_cache(maxsize=1)
def _load_classifier(request: Request, label: str | None) -> "Classifier":
    from fzip.models.classifier import Classifier  # it imports transformers, which takes seconds

    return Classifier(request, label)


# The latest of each role outlives its Analyzer, so that a loop over `fzip.score` loads it once.
_load_scorer, _load_supplier = (lru_cache(maxsize=1)(_load) for _ in range(2))
_load_backbone = lru_cache(maxsize=len(BACKBONES))(Backbone)
