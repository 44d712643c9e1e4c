"""The names that `compare_with` accepts. Cheap to import, since checking a study needs it."""

from psilab_analysis.hashing import COMPARABLE as HASHING_TABLES

PROTOCOL_TABLES = (
    *(f"clr17-table{number}" for number in (2, 3, 4, 5)),
    *(f"cm25-table{number}" for number in (2, 3, 4, 5, 6)),
    *(f"dopsi26-table{number}" for number in (2, 3, 4, 6, 7)),
    *(f"ra18-table{number}" for number in (1, 2, 4)),
    *(f"tclz23-table{number}" for number in (3, 4)),
)


def comparable() -> dict[str, tuple[str, ...]]:
    """Each name, with the kinds of experiment that may name it."""
    return dict(sorted({**dict.fromkeys(PROTOCOL_TABLES, ("protocol",)), **HASHING_TABLES}.items()))
