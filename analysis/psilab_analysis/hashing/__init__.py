"""The hashing experiments in the report."""

COMPARABLE: dict[str, tuple[str, ...]] = {}
