"""Refit the presets' weights and calibrations in place, on the fitting scenes alone."""

import yaml

from benchmarks.commands import fzip, planted
from benchmarks.footage import ROOT, fitting_clips


def main() -> None:
    manifest = planted("fitting", fitting_clips(), "--seed", 1)
    for preset in ("default", "fast"):
        weights = yaml.safe_load(fzip("fit", manifest, "--config", preset, capture=True))["weights"]
        path = ROOT / "configs" / f"{preset}.yaml"
        head, _, _ = path.read_text().partition("weights:")
        path.write_text(head + yaml.safe_dump({"weights": weights}, sort_keys=False))
        calibration = path.parent / "calibrations" / path.name
        fzip("calibrate", *fitting_clips(), "--config", preset, "-o", calibration, "--force")


if __name__ == "__main__":
    main()
