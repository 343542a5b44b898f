"""The command line: Typer and Rich only. Heavy imports wait until a command runs."""
