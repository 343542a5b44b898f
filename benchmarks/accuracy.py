"""`make eval`: the figures of docs/accuracy.md and the pruning table of docs/vlms.md."""

from pathlib import Path

from benchmarks.commands import fzip, planted, run_parts
from benchmarks.footage import SAMPLES, WORK, footage, has_footage, held_out_clips
from fzip.evaluation.manifest import Entry, write_manifest

_FORWARDED = "pop_in,vanish,jitter,splice,removal_spatial,removal_flow,removal_lowres,removal_noisy"
_FORWARDED += ",deleted,inserted,frozen"


def _listed(name: str, entries: list[Entry]) -> Path:
    WORK.mkdir(parents=True, exist_ok=True)
    write_manifest(WORK / f"{name}.csv", entries)
    return WORK / f"{name}.csv"


def _evaluate(manifest: Path, *flags: object) -> None:
    fzip("eval", manifest, "-o", WORK, *flags)


def removals() -> Path:
    return _listed(
        "removals",
        [
            Entry(clip=scene / "removed.mp4", label="forged", kind="sttn", mask=scene / "mask")
            for scene in footage("removal")
        ],
    )


def untouched() -> Path:
    clips = held_out_clips()
    return _listed("untouched", [Entry(clip=c, label="authentic", kind="untouched") for c in clips])


def held_out() -> Path:
    return planted("held-out", held_out_clips(), "--seed", 3)


def forwarded() -> Path:
    return planted("forwarded", held_out_clips(), "--seed", 3, "--messaging", "--kinds", _FORWARDED)


def generated() -> None:
    from benchmarks.generated import compare

    compare()


def answers() -> None:
    _evaluate(removals(), "--question", "What is shown in this video?", "--max-frames", 4)


if __name__ == "__main__":
    if has_footage():
        run_parts(
            {
                "removals": lambda: _evaluate(removals()),
                "planted": lambda: _evaluate(held_out(), "--frames", 2),
                "messaging": lambda: _evaluate(forwarded(), "--frames", 1),
                "untouched": lambda: _evaluate(untouched()),
                "fast-removals": lambda: _evaluate(removals(), "--config", "fast"),
                "fast-planted": lambda: _evaluate(held_out(), "--frames", 2, "--config", "fast"),
                "fast-untouched": lambda: _evaluate(untouched(), "--config", "fast"),
                "generated": generated,
                "answers": answers,
            }
        )
    else:
        print("FZIP_FOOTAGE is not set. The sample clips show the tables, but are no evidence.")
        _evaluate(SAMPLES / "manifest.csv")
