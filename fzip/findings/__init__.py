"""Scores become events, against a calibration. `detect` lists the detectors."""
