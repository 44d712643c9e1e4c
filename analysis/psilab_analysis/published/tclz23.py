"""Tables 3 and 4 of Tu, Chen, Liu and Zhang. Their receiver is our `large`, and their sender `small`."""

from psilab_analysis import units
from psilab_analysis.published.recipes import UNITS, Need, PaperTable, Place, Printed, Recipe, Run, on_link

LINKS = {
    "10Gbps": ("10 Gbit/s", 10e9, 0.2e-3),
    **{f"{rate}Mbps": (f"{rate} Mbit/s", rate * 1e6, 80e-3) for rate in (100, 10, 1)},
}
_HARDWARE = "a Core i7-11700"
_WHOLE = "Time and traffic are those of the set-up and one query together. The paper's MB is 2²⁰ bytes."


def name_of(cell: Printed) -> str:
    return f"tclz23 {cell['preset']}" if cell["preset"] else str(cell["protocol"])


def _needs(cell: Printed) -> list[Need]:
    protocol, large, small = cell["protocol"], cell["large_size"], cell["small_size"]
    if protocol == "zcl23":
        return [Need("psilab has no protocol for Zhang et al. (zcl23)", lambda _: False)]
    needs = [
        Need(
            f"the study has no run of {name_of(cell)}",
            lambda run: (run.row["protocol"], run.row["preset"]) == (protocol, cell["preset"]),
        ),
        Need(
            "no run with sets of those sizes",
            lambda run: (run.row["large_size"], run.row["small_size"]) == (large, small),
        ),
    ]
    if cell["network"]:
        needs.append(on_link(*LINKS[cell["network"]]))
        needs.append(
            Need(f"no run on {cell['threads']:g} threads", lambda run: run.row["threads"] == cell["threads"])
        )
    return needs


def _recipe(cell: Printed) -> Recipe:
    if cell["metric"] == "speedup_over_1_thread":
        return Recipe(
            [Need("a speed-up is the ratio of two cells to its left", lambda _: False)], lambda _: 0
        )

    def value(run: Run) -> float:
        if cell["network"]:
            return float(run.row["setup_seconds"] + run.row["online_seconds"])
        return float(run.row["setup_bytes"] + run.row["online_bytes"]) * UNITS["MB"] / UNITS["MiB"]

    return Recipe(_needs(cell), value)


def _against_rivals(cell: Printed) -> Place:
    row = (units.count(cell["large_size"]), name_of(cell))
    if not cell["network"]:
        return Place(row, ("Traffic", "MB"))
    return Place(row, (f"{LINKS[cell['network']][0]} (s)", f"T = {cell['threads']:g}"))


def _by_threads(cell: Printed) -> Place:
    column = f"T = {cell['threads']:g} (s)" if cell["metric"] == "total_time" else "Speed-up at 8"
    return Place((units.count(cell["large_size"]),), (LINKS[cell["network"]][0], column))


TABLES = {
    "tclz23-table3": PaperTable(
        "tclz23, Table 3: unions against their rivals",
        "Traffic, and time on T threads, with a small set of 1,024 items.",
        ("Large set", "Protocol"),
        _against_rivals,
        _recipe,
        _HARDWARE,
        [f"{_WHOLE} NA marks the cells that our copy of the paper lacks."],
    ),
    "tclz23-table4": PaperTable(
        "tclz23, Table 4: threads",
        "Time of the preset pub on T threads, with a small set of 1,024 items.",
        ("Large set",),
        _by_threads,
        _recipe,
        _HARDWARE,
        [_WHOLE],
    ),
}
