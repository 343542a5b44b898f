"""Two files -> how the second differs from the first. It needs no model and no torch."""
