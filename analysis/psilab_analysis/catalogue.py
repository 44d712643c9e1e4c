"""The names that `compare_with` accepts. Cheap to import, since checking a study needs it."""

from psilab_analysis.hashing import COMPARABLE as HASHING_TABLES

PROTOCOL_TABLES = ("cm25-table2", "cm25-table3", "cm25-table4", "cm25-table5", "cm25-table6")


def comparable() -> dict[str, tuple[str, ...]]:
    """Each name, with the kinds of experiment that may name it."""
    return dict(sorted({**dict.fromkeys(PROTOCOL_TABLES, ("protocol",)), **HASHING_TABLES}.items()))
