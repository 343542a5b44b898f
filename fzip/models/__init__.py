"""Frames become token grids. `base` has the protocol; each model family has one file."""
