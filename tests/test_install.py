"""fzip away from its checkout. Dependencies are this environment's."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_an_installed_copy_runs_each_main_command(tmp_path, clip, llava, source):
    def run(*command, **options):
        return subprocess.check_output(
            [sys.executable, *map(str, command)], cwd=tmp_path, **options
        )

    if source == "wheel":
        run("-m", "pip", "wheel", "--no-deps", ROOT)
        package = next(tmp_path.glob("fzip-*.whl"))
    else:
        package = f"git+{ROOT.as_uri()}"
    run("-m", "pip", "install", "--no-deps", "--target", "site", package)
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert run("-c", "import fzip; print(fzip.__file__)", env=env).startswith(bytes(tmp_path))

    def fzip(*arguments):
        return json.loads(run("site/bin/fzip", *arguments, "--json", env=env))

    scored = tmp_path / fzip("score", clip)["output_dir"]
    assert json.loads((scored / "report.json").read_text())["provenance"]["calibration"]["valid"]
    pruned = tmp_path / fzip("prune", clip, "--model", llava)["output_dir"]
    assert (pruned / "tokens.safetensors").exists()
    assert fzip("inspect", clip)["file"]["software"]
    compared = tmp_path / fzip("compare", clip, clip)["output_dir"]
    assert all((folder / "report.html").exists() for folder in (scored, pruned, compared))
