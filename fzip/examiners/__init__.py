"""Signals become findings. Each examiner asks one question, and `registry` lists them."""
