"""Flags that several commands share, declared once as dataclasses."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from fzip.config import Command, Config


def _option(panel: str) -> Callable[..., Any]:
    def option(text: str, metavar: str | None = None, *names: str, **extra: Any) -> Any:
        return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel, **extra)

    return option


_method, _frames, _vlm = _option("Method"), _option("Frames"), _option("Tokens")
_results, _batch, _limits = _option("Results"), _option("Batches"), _option("Limits")

Json = Annotated[bool, _results("Print results as JSON.", None, "--json")]
Quiet = Annotated[bool, _results("Show no progress or warnings.", None, "--quiet", "-q")]


@dataclass(frozen=True)
class MethodFlags:
    config: Annotated[str, _method("default, fast, paper, clip or a YAML file.", "NAME|FILE")] = (
        "default"
    )
    scorer: Annotated[str | None, _method("The model that makes the score map.", "MODEL")] = None
    model: Annotated[str | None, _method("The model whose tokens are kept.", "MODEL")] = None
    calibration: Annotated[str | None, _method("Thresholds from fzip calibrate.", "FILE")] = None
    device: Annotated[str | None, _method("auto, cpu, cuda, cuda:N or mps.", "NAME")] = None
    overrides: Annotated[
        list[str] | None, _method("Set any config key; repeatable.", "KEY=VALUE", "--set")
    ] = None
    max_config_bytes: Annotated[int | None, _limits("Of a config file (1 MiB).", "N")] = None


@dataclass(frozen=True)
class FrameFlags:
    fps: Annotated[float | None, _frames("Sample this many frames a second.", "N")] = None
    max_frames: Annotated[int | None, _frames("At most this many, spread evenly.", "N")] = None
    start: Annotated[str | None, _frames("Seconds or HH:MM:SS.s.", "TIME")] = None
    end: Annotated[str | None, _frames("Stop before this time.", "TIME")] = None
    stream: Annotated[int | None, _frames("Which video stream, counting from 0.", "N")] = None
    sequence: Annotated[
        bool | None, _frames("Read a folder of images as one video.", None, "--sequence")
    ] = None
    max_pixels: Annotated[int | None, _limits("In one frame (134 million).", "N")] = None
    max_length: Annotated[int | None, _limits("Frames in one input (5 million).", "N")] = None


@dataclass(frozen=True)
class TokenFlags:
    ratio: Annotated[
        float | None, _vlm("The share of tokens to keep (prune: 0.25, ask: 0.1).", "R")
    ] = None
    fast: Annotated[
        bool | None,
        _vlm(
            "Encode only what is kept (ask), or all and then drop (prune).", None, "--fast/--exact"
        ),
    ] = None
    processor: Annotated[str | None, _vlm("For a checkpoint saved without one.", "MODEL")] = None
    dtype: Annotated[str | None, _vlm("auto, float32, float16 or bfloat16.", "NAME")] = None
    preprocess: Annotated[
        str | None, _vlm("The whole frame, or the checkpoint's native resizing.", "whole|native")
    ] = None


@dataclass(frozen=True)
class RunFlags:
    inputs: Annotated[
        list[str] | None, typer.Argument(help="Videos, images or folders.", metavar="INPUT...")
    ] = None
    output: Annotated[Path, _results("Where result folders go.", "DIR", "--output", "-o")] = Path(
        "fzip-out"
    )
    outputs: Annotated[str, _results("Which files to write.", "LIST")] = (
        "report,tensors,overlay,page"
    )
    no_overlay: Annotated[
        bool, _results("Leave out every picture and video.", None, "--no-overlay")
    ] = False
    as_json: Json = False
    quiet: Quiet = False
    force: Annotated[bool, _results("Redo inputs that are already finished.", None, "--force")] = (
        False
    )
    fail_on_findings: Annotated[
        bool, _results("Exit with 3 on a suspicious event.", None, "--fail-on-findings")
    ] = False
    profile: Annotated[bool, _results("Show the seconds per stage.", None, "--profile")] = False
    listed: Annotated[str | None, _batch("Read inputs from a list.", "FILE|-", "--from")] = None
    summary: Annotated[Path | None, _batch("Save the ranking.", "FILE.csv")] = None
    jobs: Annotated[int | None, _batch("Inputs to work on at once.", "N", min=1)] = None
    shard: Annotated[str | None, _batch("Take one part of the inputs.", "i/n")] = None
    timeout: Annotated[float | None, _batch("Give up on an input after this.", "SECONDS")] = None
    engine: Annotated[str, _batch("Where inputs are worked on.", "local|ray")] = "local"
    address: Annotated[str | None, _batch("The Ray cluster to join.", "HOST:PORT")] = None


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter of `command` as that class's fields."""
    signature = inspect.signature(command)
    groups: dict[str, Any] = {
        p.name: p.annotation
        for p in signature.parameters.values()
        if dataclasses.is_dataclass(p.annotation)
    }

    @functools.wraps(command)
    def gather(**values: Any) -> None:
        for name, group in groups.items():
            fields = {field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            values[name] = group(**fields)
        command(**values)

    flat = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for p in signature.parameters.values()
        for parameter in (
            inspect.signature(p.annotation).parameters.values() if p.name in groups else [p]
        )
    ]
    vars(gather).update(__signature__=signature.replace(parameters=flat))
    gather.__annotations__ = {p.name: p.annotation for p in flat}
    return gather


def resolve(command: "Command", method: MethodFlags, *others: FrameFlags | TokenFlags) -> "Config":
    from fzip.config import load_config, parse_overrides

    flags = {k: v for group in (method, *others) for k, v in vars(group).items() if v is not None}
    source, overrides = flags.pop("config"), parse_overrides(flags.pop("overrides", []))
    return load_config(source, command, **overrides | flags)
