"""fzip away from its checkout. Dependencies are this environment's."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_scores_with_the_paper_preset(tmp_path, clip, source):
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
    line = run("site/bin/fzip", "score", clip, "--config", "paper", "--end", 0.3, "--json", env=env)
    assert (tmp_path / json.loads(line)["output_dir"] / "report.html").exists()
    assert (tmp_path / "site/fzip/configs/calibrations/default.yaml").exists()
