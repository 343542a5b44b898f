"""Kept tokens go into a language model."""
