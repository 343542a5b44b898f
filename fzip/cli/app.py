"""The `fzip` program."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from fzip import __version__
from fzip.cli import ask, compare, frames, inspecting, match, measure, prepare, running
from fzip.cli.options import RunFlags, with_flags
from fzip.common.progress import show_log
from fzip.common.text import printable
from fzip.errors import ConfigError, FzipError
from fzip.flags import FLAGS_BY_COMMAND


def _without_flag_types(parameters: list[Any]) -> list[Any]:
    """A flag takes no value, so its help should name no type."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_flag_types(super().get_params(ctx))


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_flag_types(super().get_params(ctx))


_VERBOSE = Parameter(
    "verbose",
    Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[
        bool,
        typer.Option(
            "--verbose",
            "-v",
            help="Log each step, and the traceback of an internal error.",
            callback=lambda is_wanted: show_log() if is_wanted else None,
        ),
    ],
)

app = typer.Typer(
    cls=_Group,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
    context_settings={"help_option_names": ["-h", "--help"]},
)

# By the heading that they have in the help.
_COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Examine a video": {
        "score": running.score,
        "inspect": inspecting.inspect,
        "compare": compare.compare,
        "match": match.match,
        "frames": frames.frames,
    },
    "Use a vision-language model (VLM)": {"prune": running.prune, "ask": ask.ask},
    "Set up": {
        "fetch": prepare.fetch,
        "examiners": prepare.list_examiners,
        "calibrate": prepare.calibrate,
    },
    "Measure and refit": {
        "eval": measure.evaluate,
        "plant": measure.plant,
        "fit": measure.fit,
        "train": measure.train,
    },
}
for heading, commands in _COMMANDS.items():
    for name, command in commands.items():
        shared = [_VERBOSE]
        if name in ("score", "prune"):
            shared += signature(RunFlags).parameters.values()
        extended = with_flags(command, FLAGS_BY_COMMAND.get(name, []), shared)
        app.command(name, cls=_Command, rich_help_panel=heading)(extended)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"fzip {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Check whether a video was AI-generated, altered or cut.

    fzip gives evidence and its limits, never a verdict.
    It also prunes a vision-language model's tokens without losing that evidence.

    Examples:
      fzip score clip.mp4
      fzip compare original.mp4 repost.mp4
      fzip prune clip.mp4 --ratio 0.25
      fzip ask clip.mp4 "What happens?"
    """


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # to clean up first
    atexit.register(gc.freeze)  # or Python spends up to a second freeing PyTorch's objects
    for library in ("HF_HUB", "TRANSFORMERS"):
        os.environ.setdefault(f"{library}_VERBOSITY", "error")
    # Threads that spin while idle slow a run several times over when it shares its cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not exist in the stream's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="fzip")
    except (FzipError, OSError) as error:
        print(f"fzip: error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 1)
    except Exception as error:
        logging.getLogger("fzip").info("internal error", exc_info=True)
        words = printable(f"{type(error).__name__}: {error}")
        print(f"fzip: internal error: {words}; --verbose shows where", file=sys.stderr)
        sys.exit(1)
