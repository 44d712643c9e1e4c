"""The one error that callers of the analysis handle."""


class ReportError(Exception):
    """A report cannot be built. The message says why, and what to do."""
