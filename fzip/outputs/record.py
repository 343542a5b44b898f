"""A run's settings in words, and the command that repeats it."""

import shlex
from typing import Any

import yaml

from fzip.config import load_config
from fzip.outputs.html import portable
from fzip.outputs.report import Report

_FLAGS = {"scorer", "model", "processor", "calibration", "device", "dtype", "preprocess", "ratio"}
_FLAGS |= {"fps", "start", "end", "max_frames", "stream", "max_pixels", "max_length", "trust_list"}


def changed_settings(report: Report) -> set[str]:
    """Those that differ from the preset."""
    settings = report.provenance.settings
    defaults = load_config(settings["preset"], report.command).model_dump()
    return {key for key, value in settings.items() if value != defaults[key]}


def in_words(value: Any) -> str:
    if isinstance(value, dict):
        nested = any(isinstance(part, dict) for part in value.values())
        pairs = (f"{k.replace('_', ' ')}{':' * nested} {in_words(v)}" for k, v in value.items())
        return ("; " if nested else ", ").join(pairs)
    if isinstance(value, list):
        return ", ".join(map(in_words, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not set" if value is None else str(portable(value))


def command(report: Report, name: str) -> str:
    """The preset, and a flag for each setting that differs from it."""
    settings, changed = report.provenance.settings, changed_settings(report)
    if changed & (sampling := {"fps", "max_frames"}):  # naming one of these clears the other
        named = {key for key in sampling if settings[key] is not None}
        changed = changed - sampling | (named or {"fps"})
    words = ["fzip", report.command, _as_argument(name), "--config", settings["preset"]]
    for key in sorted(changed):
        value = portable(settings[key])
        if key in _FLAGS and value is not None:
            words += [f"--{key.replace('_', '-')}", str(value)]
        else:
            text = yaml.safe_dump([value], default_flow_style=True, width=10**6).strip()[1:-1]
            words += ["--set", f"{key}={text}"]
    return shlex.join(words)


def frames_command(report: Report, name: str) -> str:
    """What exports a frame of this input, but for the frame's number."""
    settings = report.provenance.settings
    words = ["fzip", "frames", _as_argument(name)] + ["--sequence"] * settings["sequence"]
    if settings["stream"] is not None:
        words += ["--stream", str(settings["stream"])]
    return shlex.join([*words, "--frames"])


def _as_argument(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name
