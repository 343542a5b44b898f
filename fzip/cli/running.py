"""`fzip score` and `fzip prune`."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from fzip.cli import terminal
from fzip.cli.options import EXIT_BAD_INPUT, EXIT_FINDINGS, RunFlags, resolve
from fzip.common.text import count, some
from fzip.errors import ConfigError, InputError

if TYPE_CHECKING:
    from fzip.batch.job import Job, Outcome, Pulse
    from fzip.config import Task

STDIN = "-"
_NAME_WIDTH = 40  # characters, beside the progress bar


def score(context: typer.Context) -> None:
    """Check whether a video was AI-generated, altered or cut.

    Examples:
      fzip score clip.mp4
      fzip score clip.mp4 --start 1:20 --end 1:50
      fzip score inbox/ --config fast --jobs 4 --summary ranked.csv
      cat clip.mp4 | fzip score - --outputs none --json
    """
    _run("score", context)


def prune(context: typer.Context) -> None:
    """Save the visual tokens that a forensic VLM should see.

    Examples:
      fzip prune clip.mp4 --ratio 0.25
      fzip prune clip.mp4 --ratio 0.1 --max-frames 16 --fast
      fzip prune clip.mp4 --frames 12,36-40 --budget 100
      ls *.mp4 | fzip prune --config paper
    """
    _run("prune", context)


def _run(task: "Task", context: typer.Context) -> None:
    from fzip.batch.child import one_started_early

    flags = RunFlags.of(context)
    with one_started_early() if flags.engine == "local" else nullcontext():
        _run_and_show(task, context, flags)


def _run_and_show(task: "Task", context: typer.Context, flags: RunFlags) -> None:
    from fzip.api.inputs import shard
    from fzip.batch.job import Job, in_order_of_review
    from fzip.batch.summary import is_summary, write_summary
    from fzip.cli import results
    from fzip.outputs.folder import check_file

    config = resolve(task, context)
    verbose = logging.getLogger("fzip").isEnabledFor(logging.INFO)
    job = Job(config, Path(flags.output), _chosen_outputs(flags), flags.force, verbose, task)
    summary = Path(flags.summary) if flags.summary else None
    if summary:
        check_file(summary, "--summary", replace=flags.force or is_summary(summary))
    inputs = find_inputs(
        flags.inputs, flags.listed, sequence=config.sequence, quiet=flags.quiet, live=flags.as_json
    )
    if flags.shard:
        part = shard(inputs, flags.shard)
        inputs = list(part) if isinstance(inputs, list) else part

    outcomes = in_order_of_review(_work_through(job, inputs, flags))

    if summary:
        write_summary(summary, outcomes)
    index = _update_index(job, outcomes, flags)
    if len(outcomes) > 1:
        results.show_ranking(outcomes, flags, index)
    if task == "prune" and not (flags.as_json or flags.quiet):
        results.show_next_step(outcomes, config)
    if any(outcome.status != "ok" for outcome in outcomes):
        raise typer.Exit(EXIT_BAD_INPUT)
    if flags.fail_on_findings and any(outcome.suspicious_events for outcome in outcomes):
        raise typer.Exit(EXIT_FINDINGS)


def _chosen_outputs(flags: RunFlags) -> frozenset[str]:
    from fzip.outputs.folder import parse_outputs

    if flags.outputs.strip().lower() == "none":
        return frozenset()
    outputs = parse_outputs(flags.outputs)
    return outputs - {"overlay"} if flags.no_overlay else outputs


def _work_through(job: "Job", inputs: Iterable[str], flags: RunFlags) -> list["Outcome"]:
    """Show each outcome as it comes. Returns the latest of each input, in brief."""
    from fzip.batch import engines
    from fzip.cli import results

    total = len(inputs) if isinstance(inputs, list) else None
    is_batch = total != 1
    latest: dict[str, Outcome] = {}
    shared_warnings: set[str] | None = None  # such as that a calibration was not used
    bar = terminal.ProgressBar(flags.quiet)
    screen = threading.Lock()  # pulses come from the supervisor's threads

    def on_pulse(name: str, pulse: "Pulse") -> None:
        place = f"[{len(latest) + 1}/{total or '?'}] " if is_batch else ""
        label = f"{place}{pulse.stage} {os.path.basename(name)[:_NAME_WIDTH]}"
        with screen:
            bar.report(label, pulse.done, pulse.total)

    run = partial(
        engines.run,
        job,
        engine=flags.engine,
        address=flags.address,
        jobs=flags.jobs,
        timeout=flags.timeout,
        on_pulse=on_pulse,
    )
    outcomes = _run_on_piped_video(run, flags) if STDIN in (flags.inputs or ()) else run(inputs)
    with bar, closing(outcomes):
        bar.report("starting", 0, None)
        for outcome in outcomes:
            latest[outcome.input] = outcome.brief()
            if not outcome.error:
                own = set(outcome.warnings)
                shared_warnings = own if shared_warnings is None else shared_warnings & own
            with screen:
                bar.hide()
                results.show_outcome(outcome, flags, brief=is_batch)
    if is_batch and not flags.quiet:
        for warning in sorted(shared_warnings or ()):
            terminal.warn(f"in every result: {warning}")
    return list(latest.values())


def _run_on_piped_video(
    run: Callable[[list[str]], Iterable["Outcome"]], flags: RunFlags
) -> Generator["Outcome", None, None]:
    from fzip.api.inputs import MAX_SPOOLED_BYTES, is_stdin_piped, spooled
    from fzip.batch.job import Outcome

    if len(flags.inputs or ()) > 1 or flags.listed:
        raise ConfigError("- reads one video from a pipe, and takes no other input")
    if not is_stdin_piped():
        raise ConfigError("- reads a video from a pipe, as in: cat clip.mp4 | fzip score -")
    if flags.address:
        raise ConfigError("a cluster cannot see a piped video; save it to a shared folder")
    limit = flags.max_stdin_bytes or MAX_SPOOLED_BYTES
    try:
        with spooled(sys.stdin.buffer, name="stdin", max_bytes=limit) as path:
            (outcome,) = run([str(path)])
    except InputError as error:
        advice = "; raise it with --max-stdin-bytes" if error.code == "limit" else ""
        yield Outcome.failure(STDIN, InputError(f"{error}{advice}", error.code))
    else:
        message = outcome.error and outcome.error.replace(str(path), path.name)
        yield replace(outcome, input=STDIN, error=message)


def _update_index(job: "Job", outcomes: list["Outcome"], flags: RunFlags) -> Path | None:
    """Several pages get an index, and one that is there is kept up to date."""
    from fzip.batch.index import index_path, write_index

    path = index_path(job.output_dir, flags.shard)
    is_wanted = path.exists() or ("page" in job.outputs and len(outcomes) > 1)
    if not (is_wanted and job.outputs and outcomes):
        return None
    left_out = write_index(path, outcomes)
    if left_out and not (job.config.location or flags.quiet):
        folders = some([str(folder) for folder in left_out])
        terminal.warn(f"the position is still in {folders}, which the index now leaves out")
    return path


def find_inputs(
    named: list[str] | None, listed: str | None, *, sequence: bool, quiet: bool, live: bool = False
) -> Iterable[str]:
    """The files that the arguments and `--from` stand for, as a list. With neither, a pipe's.

    If `live`, a pipe gives an iterator instead, which follows it line by line, repeats included.
    """
    from fzip.api.inputs import expand, is_stdin_piped, read_list

    names = list(named or ())
    may_be_empty = listed is not None  # an empty list is a pipeline with nothing to do
    if not (names or listed) and is_stdin_piped():
        listed = STDIN

    def expanded(names: list[str]) -> list[str]:
        skipped: list[str] = []
        inputs = expand(names, sequence=sequence, on_skip=skipped.append)
        if skipped and not quiet:
            terminal.warn(
                f"left out {count(len(skipped), 'file')} without a video or image suffix, "
                f"such as {skipped[0]}; name a file to have it tried"
            )
        return inputs

    def followed(source: str) -> Iterator[str]:
        yield from expanded(names)
        is_empty = True
        for name in read_list(source):
            is_empty = False
            yield from expanded([name]) or [name]  # an empty folder gets its line too: an error
        if is_empty and not may_be_empty:
            raise ConfigError("no input was given")

    if listed and live and (listed == STDIN or Path(listed).is_fifo()):
        return followed(listed)
    if listed:
        names += read_list(listed)
    inputs = expanded(names)
    if not (inputs or may_be_empty):
        raise ConfigError(f"no videos or images in {names[0]}" if names else "no input was given")
    return inputs
