import errno
import json
import shutil

import jsonschema
import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file

import fzip
from fzip.features.heatmap.cues import CUES
from fzip.media.reader import Video
from fzip.outputs.folder import staged_folder, sweep
from fzip.report import json_schema
from tests.outputs.browsing import QUICK
from tests.support import ROOT, make_clip, pixels

SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())


def test_the_published_schema_is_current():
    assert json_schema() == SCHEMA


def test_a_score_folder(pop_in, tmp_path):
    folder = pop_in.save(tmp_path)
    names = {"report.json", "report.html", "scores.safetensors", "overlay.mp4", "preview.mp4"}
    assert {path.name for path in folder.iterdir()} == names
    report = json.loads((folder / "report.json").read_text())
    jsonschema.validate(report, SCHEMA)
    assert report == pop_in.report
    tensors = load_file(folder / "scores.safetensors")
    assert tensors.keys() == {"score", "birth", "cost", "prior", "time", "frame_index"}
    assert torch.equal(tensors["score"], pop_in.score.half())
    assert (folder / "scores.safetensors").stat().st_size / 72 * 30 * 60 < 15e6  # bytes a minute
    every = load_file(pop_in.save(tmp_path, outputs="cues") / "scores.safetensors")
    assert every.keys() >= {"birth", "cost", "death", "prior", *CUES}
    assert torch.equal(every["score"], pop_in.score)
    assert (tensors["time"].dtype, tensors["frame_index"].dtype) == (torch.float64, torch.int64)
    heat = np.abs(pixels(folder / "overlay.mp4").astype(np.int16) - pixels(folder / "preview.mp4"))
    assert heat[36, 80:150, 420:490].mean() > 25 and heat[10, :300].mean() < 3


def test_a_prune_folder(clip, llava, tmp_path):
    result = fzip.prune(clip, 0.3, model=llava, config="fast", sampling="even", context=0)
    folder = result.save(tmp_path)
    with safe_open(folder / "tokens.safetensors", "pt") as file:
        assert torch.equal(file.get_tensor("tokens"), result.tokens)
        assert file.metadata().items() >= {"grid": "[4, 4]", "approximate": "false"}.items()
    best = load_file(folder / "scores.safetensors")["score"].flatten(1).topk(4).indices
    assert torch.equal(result.indices, best.sort().values)
    jsonschema.validate(result.report, SCHEMA)


def test_the_overlay_keeps_a_variable_rate(tmp_path):
    source = make_clip(tmp_path / "a.mp4", "-vf setpts=N*N/10/TB -vsync passthrough")
    result = fzip.score(source, **QUICK)
    times = [frame.time for frame in Video(result.save(tmp_path) / "overlay.mp4").frames()]
    assert times == pytest.approx(result.time.tolist(), abs=1e-3)


def test_the_id_follows_bytes_settings_and_outputs(tmp_path, clip):
    def name(path=clip, outputs="report", **settings):
        return (
            fzip.score(path, config="fast", examiners="declaration", **settings)
            .save(tmp_path, outputs=outputs)
            .name
        )

    assert name() == name(shutil.copy(clip, tmp_path)) == name(chunk_bytes=1)
    other = make_clip(tmp_path / "clip.mp4", frames=5)
    assert len({name(), name(other), name(end=1), name(outputs="tensors")}) == 4


def test_a_failed_replacement_keeps_the_old_result(tmp_path):
    target = tmp_path / "a.score-0"
    with staged_folder(target, replace=False) as folder:
        (folder / "report.json").write_text("old")
    with pytest.raises(fzip.OutputError, match="No space"), staged_folder(target, replace=True):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert list(tmp_path.iterdir()) == [target] and (target / "report.json").read_text() == "old"


def test_a_sweep_clears_dead_runs_and_spares_live_ones(tmp_path):
    (dead := tmp_path / ".fzip-tmp-dead").mkdir()
    dead.with_name(".fzip-tmp-dead.lock").touch()
    with staged_folder(tmp_path / "result", replace=False) as live:
        sweep(tmp_path)
        assert live.exists() and not dead.exists()
