"""Measurements behind the figures in docs/. The Makefile runs them."""
