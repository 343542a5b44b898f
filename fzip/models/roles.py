"""The models of one configuration, by role. Weights are cached between runs; settings never are."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, cast

from fzip.config import Command, Config
from fzip.errors import ConfigError
from fzip.models.backbone import BACKBONE, LAYERS, Backbone, deep_tokens
from fzip.models.base import Encoder, Request
from fzip.models.devices import deep_dtype, resolve_device, resolve_dtype
from fzip.models.dinov2 import Dinov2
from fzip.models.registry import ENCODERS, VLMS, encoder_class
from fzip.models.weights import Weights, locate

if TYPE_CHECKING:
    from fzip.models.projected import ProjectedTower


class Models:
    """Each loads on first use."""

    def __init__(self, config: Config, command: Command) -> None:
        self.config = config
        self.keeps_tokens, self._answers = command != "score", command == "ask"
        self.device = resolve_device(config.device)
        self.dtype = resolve_dtype(config.dtype, self.device)
        self.deep_dtype = deep_dtype(config.dtype, self.device)

    @cached_property
    def weights(self) -> dict[str, Weights]:
        """The files of each role that the command uses."""
        config = self.config
        roles = {"scorer": config.scorer} | ({"model": config.model} if self.keeps_tokens else {})
        located = {spec: locate(spec) for spec in set(roles.values())}
        weights = {role: located[spec] for role, spec in roles.items()}
        if config.processor:
            weights["processor"] = locate(config.processor, needs_weights=False)
        return weights

    @cached_property
    def scorer(self) -> Encoder:
        """Makes the score map."""
        request = self._request(self.weights["scorer"], self.config.layers, self.config.scorer_size)
        if self.config.has_one_model:
            return self._supplier(request)
        return _load_scorer(request, self.weights.get("processor"))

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

    @cached_property
    def backbone(self) -> Backbone:
        """The deep pass."""
        model = _load_backbone(Request(locate(BACKBONE), self.device, self.deep_dtype, max(LAYERS)))
        return partial(deep_tokens, model, self.device)

    def load(self) -> dict[str, Encoder]:
        """The encoders that the command uses, by role."""
        return ({"model": self.model} if self.keeps_tokens else {}) | {"scorer": self.scorer}

    def _request(
        self, weights: Weights, layers: int | None = None, size: int | None = None
    ) -> Request:
        return Request(weights, self.device, self.dtype, layers, size)

    def _supplier(self, request: Request) -> Encoder:
        weights, config = request.weights, self.config
        encoder_class(weights, VLMS if self._answers else ENCODERS)
        if weights.family not in VLMS and (config.fast or config.preprocess == "native"):
            raise ConfigError(
                f"--fast and --preprocess native need a VLM, but {weights.name} is a bare encoder"
            )
        return _load_supplier(request, self.weights.get("processor"), self._answers)


def _load(request: Request, processor: Weights | None, language: bool = False) -> Encoder:
    encoder: Callable[..., Encoder] = encoder_class(request.weights)
    if request.weights.family in VLMS:
        return encoder(request, processor=processor, language=language)
    return encoder(request)


# One of each role stays in memory, so that a loop over files loads it once.
_load_scorer, _load_supplier = (lru_cache(maxsize=1)(_load) for _ in range(2))
_load_backbone = lru_cache(maxsize=1)(Dinov2)
