"""`fzip inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from fzip.cli import options as flag
from fzip.cli.options import resolve
from fzip.errors import ConfigError, InputError

if TYPE_CHECKING:
    from fzip.batch.job import Outcome
    from fzip.config import Config
    from fzip.media.facts.model import FileFacts


def inspect(
    context: typer.Context,
    inputs: flag.Inputs = None,
    config: flag.Preset = "default",
    trust_list: flag.TrustList = None,
    location: flag.Location = None,
    stream: flag.Stream = None,
    sequence: flag.Sequence = None,
    max_pixels: flag.MaxPixels = None,
    max_length: flag.MaxLength = None,
    listed: flag.Listed = None,
    as_json: flag.Json = False,
    quiet: flag.Quiet = False,
) -> None:
    """Show what a file says of itself: when, where, with what, and whether it is signed.

    Examples:
      fzip inspect clip.mp4
      fzip inspect folder/ --json --no-location
    """
    from fzip.batch.job import Outcome
    from fzip.cli import terminal
    from fzip.cli.facts import show_facts
    from fzip.media.facts.credentials import read_trust_list
    from fzip.media.facts.model import CAVEAT

    settings = resolve("score", context)
    read_trust_list(settings.trust_list)  # a bad one should fail before any input does
    statuses = set()
    for name in _inputs(inputs or [], listed, settings, quiet=quiet):
        result = _inspect(name, settings)
        if isinstance(result, Outcome):
            line = result.as_dict() | {"file": None}
            terminal.error(line["error"])
        else:
            status = "partial" if result.truncated else "ok"
            line = {"input": name, "status": status, "error": None, "error_code": None}
            line["file"] = result.model_dump(mode="json")
            if not as_json:
                show_facts(name, result)
        if as_json:
            terminal.print_json(line)
        statuses.add(line["status"])
    if statuses - {"error"} and not as_json:
        terminal.line((CAVEAT, "dim"))
    if statuses - {"ok"}:
        raise typer.Exit(1)


def _inspect(name: str, config: "Config") -> "FileFacts | Outcome":
    from fzip.batch.job import Outcome
    from fzip.media.facts.inspecting import inspect_file

    try:
        return inspect_file(Path(name), config)
    except InputError as error:
        return Outcome.failure(name, str(error), error.code)
    except ConfigError:
        raise
    except Exception as error:  # one input must not end a batch
        return Outcome.failure(name, f"{name}: {type(error).__name__}: {error}", "internal")


def _inputs(names: list[str], listed: str | None, config: "Config", *, quiet: bool) -> list[str]:
    from fzip.batch.inputs import expand, read_list
    from fzip.cli import terminal
    from fzip.common.text import count

    names, skipped = names + (read_list(listed) if listed else []), list[str]()
    inputs = expand(names, sequence=config.sequence, on_skip=skipped.append)
    if skipped and not quiet:
        terminal.warn(
            f"left out {count(len(skipped), 'file')} without a video or image suffix, "
            f"such as {skipped[0]}; name a file to have it tried"
        )
    if not inputs and not listed:
        raise ConfigError(f"no videos or images in {names[0]}" if names else "no input was given")
    return inputs
