"""Take `score` or `prune` through its inputs."""

import os
import tempfile
import threading
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Self

import typer

from fzip.errors import ConfigError

if TYPE_CHECKING:
    from fzip.batch.job import Pulse
    from fzip.config import Command, Config


@dataclass(frozen=True)
class RunFlags:
    """The flags that are no setting, since they change no result."""

    inputs: list[str] | None
    output: str
    outputs: str
    no_overlay: bool
    as_json: bool
    quiet: bool
    force: bool
    fail_on_findings: bool
    profile: bool
    listed: str | None
    summary: str | None
    jobs: int | None
    shard: str | None
    timeout: float | None
    engine: str
    address: str | None

    @classmethod
    def of(cls, context: typer.Context) -> Self:
        return cls(**{field.name: context.params[field.name] for field in fields(cls)})


def run(command: "Command", config: "Config", flags: RunFlags) -> None:
    from fzip.batch import engines, summary
    from fzip.batch.inputs import shard
    from fzip.batch.job import Job
    from fzip.cli import results, terminal
    from fzip.outputs.folder import parse_outputs

    outputs = parse_outputs(flags.outputs) - ({"overlay"} if flags.no_overlay else set())
    if flags.summary:
        _check_writable(Path(flags.summary))
    inputs = find_inputs(flags.inputs, flags.listed, sequence=config.sequence, quiet=flags.quiet)
    inputs = shard(inputs, flags.shard) if flags.shard else inputs
    rows: list[summary.Row] = []
    screen = threading.Lock()  # pulses come from the supervisor's threads

    with terminal.progress(flags.quiet) as (move, hide):

        def on_pulse(name: str, pulse: "Pulse") -> None:
            place = f"[{len(rows) + 1}/{len(inputs)}] " if len(inputs) > 1 else ""
            with screen:
                move(f"{place}{pulse.stage} {os.path.basename(name)[:40]}", pulse.done, pulse.total)

        move("starting", 0, None)
        outcomes = engines.run(
            Job(command, config, Path(flags.output), outputs, flags.force),
            inputs,
            engine=flags.engine,
            address=flags.address,
            jobs=flags.jobs,
            timeout=flags.timeout,
            on_pulse=on_pulse,
        )
        with closing(outcomes):
            for outcome in outcomes:
                rows.append(summary.Row.of(outcome))
                with screen:
                    hide()
                    results.show_outcome(outcome, flags, brief=len(inputs) > 1)

    rows, index = summary.rank(rows), None
    if flags.summary:
        summary.write_csv(Path(flags.summary), rows)
    part = f"-{flags.shard.replace('/', '-of-')}" if flags.shard else ""
    page = Path(flags.output, f"index{part}.html")
    if "page" in outputs and rows and (len(rows) > 1 or page.exists()):
        summary.write_index(index := page, rows)
    if len(rows) > 1:
        results.show_ranking(rows, flags, index)
    if any(row.status != "ok" for row in rows):
        raise typer.Exit(1)
    if flags.fail_on_findings and any(row.suspicious_events for row in rows):
        raise typer.Exit(3)


def find_inputs(
    named: list[str] | None, listed: str | None, *, sequence: bool, quiet: bool
) -> list[str]:
    """The files that the arguments and `--from` stand for."""
    from fzip.batch.inputs import expand, read_list
    from fzip.cli import terminal
    from fzip.common.text import count

    names = list(named or ()) + (read_list(listed) if listed else [])
    skipped: list[str] = []
    inputs = expand(names, sequence=sequence, on_skip=skipped.append)
    if skipped and not quiet:
        terminal.warn(
            f"left out {count(len(skipped), 'file')} without a video or image suffix, "
            f"such as {skipped[0]}; name a file to have it tried"
        )
    if not inputs and not listed:  # an empty list is a pipeline with nothing to do
        raise ConfigError(f"no videos or images in {names[0]}" if names else "no input was given")
    return inputs


def _check_writable(summary: Path) -> None:
    """Before the work, not after it. A folder that is missing will be made."""
    if summary.exists() and not summary.is_file():  # it would be replaced, not written to
        raise ConfigError(f"--summary {summary} is a folder, a pipe or a device, not a file")
    try:
        folder = next(parent for parent in summary.absolute().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ConfigError(f"--summary {summary} cannot be written: {error.strerror}") from error
