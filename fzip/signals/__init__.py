"""Tensors become tensors: transport, prior, cues, fusion, selection. No I/O and no models."""
