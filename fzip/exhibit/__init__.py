"""One input and its signals: the single pass, and the spools that it fills."""
