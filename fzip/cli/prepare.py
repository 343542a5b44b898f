"""`fzip fetch` and `fzip calibrate`: what is done once, before the real work."""

from pathlib import Path
from typing import Annotated

import typer

from fzip.cli.options import Json, MethodFlags, Quiet, resolve


def fetch(method: MethodFlags) -> None:
    """Download a configuration's models, to work offline.

    Examples:
      fzip fetch
      fzip fetch --config paper
    """
    from fzip.cli import terminal
    from fzip.models.weights import locate

    config = resolve("prune", method)
    named = [spec for spec in (method.scorer, method.model) if spec]
    specs = [config.scorer] * bool(method.scorer) + [config.model] * bool(method.model)
    for spec in dict.fromkeys(specs if named else [resolve("score", method).scorer, config.model]):
        weights = locate(spec)
        terminal.line((weights.name, "bold"), f" at {weights.revision}: {weights.path}")


def calibrate(
    inputs: Annotated[
        list[str], typer.Argument(help="Videos or folders that you trust.", metavar="INPUT...")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file to write.", metavar="FILE")
    ],
    method: MethodFlags,
    false_alarms: Annotated[
        float,
        typer.Option(help="How many to allow per minute of this footage.", metavar="N", min=0),
    ] = 1.0,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    as_json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Set thresholds from footage that you know to be untouched.

    Examples:
      fzip calibrate trusted/ -o lobby.yaml
      fzip score new.mp4 --calibration lobby.yaml
    """
    from fzip.batch.inputs import expand
    from fzip.cli import terminal
    from fzip.common.progress import Monitor
    from fzip.errors import ConfigError

    config = resolve("score", method)
    if output.exists() and not force:
        raise ConfigError(f"{output} exists; replace it with --force")

    from fzip.evaluation.calibrate import calibrate_on, save_calibration

    with terminal.progress(quiet) as (move, _):
        paths = [Path(name) for name in expand(inputs, sequence=config.sequence)]
        calibration = calibrate_on(paths, config, false_alarms, Monitor(move))
    save_calibration(output, calibration)
    if as_json:
        terminal.print_json(calibration.model_dump())
    else:
        terminal.line(
            (str(output), "bold"),
            f": {calibration.false_alarms} false alarms in {calibration.minutes:g} minutes, "
            f"which supports a rate under {calibration.false_alarms_per_minute:g} a minute",
        )
