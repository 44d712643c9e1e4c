"""Tables 1, 2 and 4 of Resende and Aranha, and their comparison with Kiss et al.

Their server is our `large`, and their client `small`.
"""

from functools import partial

from psilab_analysis.papers.clr17.rows import RIVAL_PARAMETERS, of_parameters, row_sending
from psilab_analysis.papers.needs import (
    LINKS,
    TC_LINKS,
    in_mebibytes,
    of_preset,
    of_protocol,
    of_sizes,
    on_link,
)
from psilab_analysis.papers.printed import Printed, figure
from psilab_analysis.papers.recipes import Need, PaperTable, Place, Recipe
from psilab_analysis.papers.runs import Run
from psilab_records import units

_OUR_NAMES = {"baldi11": "baldi", "dh-ecc": "dh"}
_KEEPS_SETUP = ("ra18", "clr17")  # the paper charges the others' whole run to the query
_table = partial(
    PaperTable,
    hardware="a Core i7-4770K, and for what it takes from clr17, two Xeon E5-2699 v3",
    item_bits=32,
    threads=1,
    unit=lambda cell: cell.unit if cell.protocol == "clr17" else in_mebibytes(cell),
)
_HEADINGS = ("Protocol", "Large set", "Small set")
_UNIT = "The paper writes MB for MiB (2²⁰ bytes)."
_SECOND_ROW = "The 2nd row of clr17 has its paper's other parameters, for slow links."

# The two pairs of filters that the paper sets against each other, by their rates of false positives.
_RATES = {"loose": "ε ≈ 10⁻³", "strict": "ε ≈ 10⁻⁹"}
_FILTERS = {
    ("kiss17", "loose"): {"options.filter_functions": 10},
    ("kiss17", "strict"): {"options.filter_functions": 30},
    ("ra18", "loose"): {"hashing.bins": 2**16, "hashing.bucket_size": 17, "hashing.fingerprint_bits": 16},
    ("ra18", "strict"): {"hashing.bins": 2**18, "hashing.bucket_size": 5, "hashing.fingerprint_bits": 32},
}


def _protocol(cell: Printed) -> str:
    return _OUR_NAMES.get(cell.protocol, cell.protocol)


def _needs(cell: Printed) -> list[Need]:
    needs = [of_protocol(_protocol(cell)), of_sizes(cell)]
    if cell.protocol == "ra18":
        needs.append(of_preset("paper"))
    if cell.protocol == "clr17":
        keys = {key: getattr(cell, key) for key in ("protocol", "large_size", "small_size", "variant")}
        traffic = figure("ra18-table2", metric="comm", **keys)
        needs += of_parameters(row_sending(traffic, cell.large_size, cell.small_size))
    return [*needs, on_link(cell.network, TC_LINKS)] if cell.network else needs


def _preprocessing(cell: Printed) -> Recipe:
    def value(run: Run) -> float:
        if cell.metric == "comm":
            return run.setup_bytes
        computing = run.spent("setup", "compute_seconds", "large")
        return run.setup_seconds - computing if cell.network else computing

    return Recipe(_needs(cell), value)


def _query(cell: Printed) -> Recipe:
    phases = ["online"] if cell.protocol in _KEEPS_SETUP else ["setup", "online"]
    return Recipe(_needs(cell), lambda run: run.total("seconds" if cell.network else "bytes", phases))


def _against_kiss17(cell: Printed) -> Recipe:
    keys = _FILTERS[cell.protocol, cell.variant or "loose"]
    needs = [
        of_protocol(cell.protocol),
        Need(f"a large set of {units.count(cell.large_size)}", lambda run: run.large_size == cell.large_size),
        Need(
            ", ".join(f"{key} {units.count(value)}" for key, value in keys.items()),
            lambda run: all(run.parameter(key) == value for key, value in keys.items()),
        ),
    ]
    if cell.network:
        return Recipe([*needs, on_link(cell.network, TC_LINKS)], lambda run: run.setup_seconds)
    return Recipe(needs, lambda run: run.setup_bytes)


def _by_filter(cell: Printed) -> Place:
    if cell.network:
        return Place((cell.protocol,), ("Time (s)", LINKS[cell.network][0]))
    return Place((cell.protocol,), ("Traffic (MiB)", _RATES[cell.variant]))


def _unbalanced(cell: Printed, timed: str, clr17_unit: str = "") -> Place:
    name = _protocol(cell) + ", 2nd row" * bool(cell.variant) + clr17_unit * (cell.protocol == "clr17")
    row = (name, units.count(cell.large_size), units.number(cell.small_size))
    if cell.network:
        return Place(row, (timed, LINKS[cell.network][0]))
    return Place(row, ("Traffic", "MiB") if cell.metric == "comm" else ("Computing", "s"))


def _balanced(cell: Printed) -> Place:
    row = (_protocol(cell), units.count(cell.large_size))
    return Place(row, ("Time (s)", LINKS[cell.network][0]) if cell.network else ("Traffic", "MiB"))


TABLES = {
    "ra18-table1": _table(
        "ra18, Table 1: preprocessing",
        "What the set-up sends, the large party's computing in it, and the rest of its time on each link.",
        _HEADINGS,
        lambda cell: _unbalanced(cell, "Transmission (s)"),
        _preprocessing,
        f"{_UNIT} {_SECOND_ROW} Our masks are packed to the bit, and the paper's to the byte.",
    ),
    "ra18-table2": _table(
        "ra18, Table 2: a query against a larger set",
        "Traffic and time of one query. Those of psz16 include its set-up.",
        _HEADINGS,
        lambda cell: _unbalanced(cell, "Time (s)", " (MB)"),
        _query,
        f"{_UNIT} clr17's traffic is from its own paper, in MB. {_SECOND_ROW} The paper heads its times as "
        "transmission, but they are run times.",
        parameters=RIVAL_PARAMETERS,
    ),
    "ra18-table4": _table(
        "ra18, Table 4: sets of one size",
        "Traffic and time. Those of ra18 leave its set-up out, as the paper's do; the others' are whole.",
        ("Protocol", "Items in each set"),
        _balanced,
        _query,
        _UNIT,
    ),
    "ra18-kiss17": PaperTable(
        "ra18, comparison with Kiss et al.: preprocessing",
        "Traffic and time of the set-up for 2²⁰ items, at two rates ε of false positives.",
        ("Protocol",),
        _by_filter,
        _against_kiss17,
        f"{_UNIT} Its kiss17 sends points of 284 bits on the curve K-283. Ours has "
        "256 bits and ra18's curve code, so our times compare the protocols and not two programs. The "
        "paper gives no filter or round trip for its times: ours have the smaller filters and 0.2 ms.",
        hardware="a Core i7-4770K, and for kiss17 that of its own paper",
        threads=1,
        unit=in_mebibytes,
        own_keys=tuple(_FILTERS["ra18", "loose"]),
    ),
}
