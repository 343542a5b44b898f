"""The failures that fzip expects. Each has a one-line message and a stable code."""


class FzipError(Exception):
    """Base of every expected failure; `code` is the `error_code` of a JSON line."""

    code = "error"

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


class ConfigError(FzipError, ValueError):
    """A setting, model or device is wrong, so no input could succeed."""

    code = "config"


class InputError(FzipError):
    """One input cannot be read. Others may still succeed."""

    code = "unreadable"


class OutputError(FzipError):
    """Results cannot be written, so a run has to stop."""

    code = "output"
