"""Figures over all clips, each with its interval."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

from fzip.evaluation import metrics
from fzip.evaluation.clips import ABLATED, ClipResult
from fzip.evaluation.metrics import Estimate

Table = dict[str, dict[str, Estimate | None]]  # by row, then column

_TOLERANCE = 2  # frames between an edit and the event that finds it
_METRICS = "auc", "centre_matched_auc", "recall_10", "recall_25", "control_auc"


def summarise(results: Sequence[ClipResult]) -> dict[str, Table]:
    masked = [r for r in results if r.localisation]
    methods = list(dict.fromkeys(method for r in masked for method in r.localisation))
    forged = [r for r in results if r.entry.label == "forged"]
    authentic = [r for r in results if r.entry.label == "authentic"]
    tables = {
        "localisation": {m: _located(masked, m) for m in methods if not m.startswith(ABLATED)},
        "localisation_by_kind": {
            kind: _located(clips, "fzip") | {"paper_auc": _located(clips, "paper")["auc"]}
            for kind, clips in _by_kind(masked).items()
        },
        "ablation": {m: _loss(masked, m) for m in methods if m.startswith(ABLATED)},
        "events": {
            kind: {"found": _share(clips, _is_found)} for kind, clips in _by_kind(forged).items()
        },
        "false_alarms": {kind: _false_alarms(clips) for kind, clips in _by_kind(authentic).items()},
        "cuts": _cuts(authentic),
        "clip_level": {
            label: {"auc": metrics.clip_auc(_labelled(results, label))}
            for label in ("forged", "generated")
        },
    }
    filled = {
        name: {k: row for k, row in t.items() if any(row.values())} for name, t in tables.items()
    }
    return {name: table for name, table in filled.items() if table}


def clip_records(results: Sequence[ClipResult]) -> list[dict[str, Any]]:
    return [asdict(result) | {"entry": result.entry.model_dump(mode="json")} for result in results]


def _by_kind(results: Sequence[ClipResult]) -> dict[str, list[ClipResult]]:
    kinds = dict.fromkeys(result.entry.kind for result in results)
    return {kind: [r for r in results if r.entry.kind == kind] for kind in kinds}


def _share(results: Iterable[ClipResult], value: Callable[[ClipResult], float]) -> Estimate | None:
    return metrics.mean([(result.entry.group, float(value(result))) for result in results])


def _values(results: Sequence[ClipResult], method: str, metric: str) -> list[tuple[str, float]]:
    return [
        (r.entry.group, r.localisation.get(method, {}).get(metric, float("nan"))) for r in results
    ]


def _located(results: Sequence[ClipResult], method: str) -> dict[str, Estimate | None]:
    return {metric: metrics.mean(_values(results, method, metric)) for metric in _METRICS}


def _loss(results: Sequence[ClipResult], method: str) -> dict[str, Estimate | None]:
    """What the score loses without one cue, the other weights unchanged."""
    losses = {}
    for metric in _METRICS[:3]:
        pairs = zip(_values(results, "fzip", metric), _values(results, method, metric), strict=True)
        losses[f"{metric}_lost"] = metrics.mean([(scene, a - b) for (scene, a), (_, b) in pairs])
    return losses


def _is_near(frames: Iterable[int], result: ClipResult) -> bool:
    start = result.entry.start_frame
    return any(not start or abs(frame - start) <= _TOLERANCE for frame in frames)


def _alarms(result: ClipResult) -> list[int]:
    return [event.start_frame for event in result.events if event.suspicious]


def _is_found(result: ClipResult) -> bool:
    """An edit that has no start, or starts with the clip, is found by any suspicious event."""
    return _is_near(_alarms(result), result)


def _per_minute(
    results: Sequence[ClipResult], count: Callable[[ClipResult], int]
) -> Estimate | None:
    return metrics.bootstrap(
        [(r.entry.group, (count(r), r.seconds)) for r in results],
        lambda clips: 60 * sum(n for n, _ in clips) / sum(seconds for _, seconds in clips),
    )


def _false_alarms(results: Sequence[ClipResult]) -> dict[str, Estimate | None]:
    short = [result for result in results if 2 <= result.seconds <= 10.1]
    return {
        "clips_flagged": _share(results, lambda r: bool(_alarms(r))),
        "flagged_of_2_to_10_s": _share(short, lambda r: bool(_alarms(r))),
        "per_minute": _per_minute(results, lambda r: len(_alarms(r))),
    }


def _cuts(results: Sequence[ClipResult]) -> Table:
    def row(cuts: Callable[[ClipResult], list[int]]) -> dict[str, Estimate | None]:
        kinds = _by_kind(results)
        return {
            "found": _share(kinds.get("cut", []), lambda r: _is_near(cuts(r), r)),
            "per_minute_in_untouched": _per_minute(
                kinds.get("untouched", []), lambda r: len(cuts(r))
            ),
        }

    return {
        "fzip": row(lambda r: [e.start_frame for e in r.events if e.kind == "scene_cut"]),
        "PySceneDetect": row(lambda r: r.baseline_cuts),
    }


def _labelled(results: Sequence[ClipResult], label: str) -> list[tuple[str, tuple[float, bool]]]:
    compared = (r for r in results if r.entry.label in {label, "authentic"})
    return [(r.entry.group, (r.priority, r.entry.label == label)) for r in compared]
