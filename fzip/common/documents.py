"""Read the small text files that people write: configs, calibrations and manifests."""

import difflib
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from fzip.errors import ConfigError

MAX_BYTES = 2**20
_MAX_REPEATED = 2**20  # characters that aliases may add; nested ones multiply a file without end

Model = TypeVar("Model", bound=BaseModel)


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise ConfigError(f"{path} is over the limit of {max_bytes} bytes for such a file")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def _expanded_size(node: yaml.Node, known: dict[yaml.Node, int]) -> int:
    """About the characters that it would take with every alias written out."""
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) or 1
    if node not in known:
        is_mapping = isinstance(node, yaml.MappingNode)
        children = chain.from_iterable(node.value) if is_mapping else node.value
        known[node] = 1 + sum(_expanded_size(child, known) for child in children)
    return known[node]


class _Loader(yaml.BaseLoader):
    """Scalars stay text for the models to convert, so `010`, `no` and `1:30` hold no surprises."""

    def construct_document(self, node: Any) -> Any:
        if _expanded_size(node, {}) > node.end_mark.index + _MAX_REPEATED:
            raise yaml.YAMLError("its aliases (*name) repeat too much; write the values out")
        return super().construct_document(node)

    def construct_scalar(self, node: Any) -> Any:
        is_null = not node.style and node.value.lower() in {"", "~", "null"}
        return None if is_null else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[Any, Any] = {}
        for key, value in node.value:
            name = str(key.value).lower().replace("-", "_")
            if name in mapping:
                raise yaml.MarkedYAMLError(None, None, f"{name!r} is set twice", key.start_mark)
            mapping[name] = self.construct_object(value, deep=True)
        return mapping


def parse_yaml(text: str, where: Path | str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ConfigError(f"{where} is not valid YAML: {' '.join(str(error).split())}") from error


def read_mapping(path: Path, max_bytes: int = MAX_BYTES) -> dict[str, Any]:
    data = parse_yaml(read_text(path, max_bytes), path) or {}
    if not isinstance(data, dict):
        raise ConfigError(f"{path} must hold `key: value` lines")
    return data


def validate(model: type[Model], data: dict[str, Any], where: str) -> Model:
    """Build the model, or name the first bad key and its value in one line."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        key = ".".join(map(str, problem["loc"]))
        reason = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if problem["type"] == "extra_forbidden":
            close = difflib.get_close_matches(key, model.model_fields, n=1)
            message = f"unknown key {key!r}" + (f"; did you mean {close[0]!r}?" if close else "")
        elif problem["type"] == "missing":
            message = f"{key!r} is missing"
        elif not key:
            message = reason
        else:
            value = problem["input"]
            shown = "a list or mapping" if isinstance(value, list | dict) else repr(value)
            message = f"{key} {reason}, got {shown}"
        raise ConfigError(f"{where}: {message}") from error
