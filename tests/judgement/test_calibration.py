import pytest
from fzip.evaluation.calibrate import calibrate_on, save_calibration
from fzip.findings.calibration import FLOORS, Source, fit_calibration, load_calibration

import fzip
from fzip.common.progress import Monitor
from fzip.config import load_config
from fzip.judgement.events import Candidate
from tests.support import SAMPLES, suspicious


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_a_shipped_calibration_holds_for_its_preset_and_no_other_settings(clip, preset):
    assert fzip.score(clip, config=preset).report["provenance"]["calibration"]["valid"]
    changed = fzip.score(clip, config=preset, epsilon=0.2)
    assert any("void" in warning and "epsilon" in warning for warning in changed.warnings)


def test_thresholds_leave_the_rate_that_was_asked_for():
    seen = [Candidate("frames_missing", 10 * i, 10 * i, value) for i, value in enumerate([3, 9, 4])]
    calibration = fit_calibration([seen], [Source(name="a", sha256="", seconds=60)], {}, rate=1)
    assert calibration.thresholds == FLOORS | {"jump": 4.4}
    assert (calibration.false_alarms, calibration.false_alarms_per_minute) == (1, 5)


def test_own_footage_teaches_what_is_ordinary(tmp_path):
    clip, file = SAMPLES / "deleted.mp4", tmp_path / "mine.yaml"
    calibration = calibrate_on([clip], load_config("fast"), 0, Monitor())
    save_calibration(file, calibration)
    assert load_calibration(str(file)) == calibration
    assert calibration.false_alarms_per_minute >= 60  # three seconds support no finer claim
    assert suspicious(fzip.score(clip, config="fast"))
    assert not suspicious(fzip.score(clip, config="fast", calibration=file))
