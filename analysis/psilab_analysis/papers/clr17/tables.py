"""Tables 2 to 5 of Chen, Laine and Rindal. Their sender is our `large`, and their receiver `small`."""

from collections.abc import Callable
from functools import partial

from msgspec import convert

from psilab_analysis.papers.clr17.rows import OWN_KEYS, RIVAL_PARAMETERS, of_parameters, row_sending
from psilab_analysis.papers.needs import (
    LINKS,
    TC_LINKS,
    in_mebibytes,
    never,
    of_preset,
    of_protocol,
    of_sizes,
    on_link,
    on_threads,
)
from psilab_analysis.papers.printed import Printed, figure
from psilab_analysis.papers.recipes import Need, PaperTable, Place, Recipe
from psilab_analysis.papers.runs import Run
from psilab_records import units

_table = partial(PaperTable, hardware="two Xeon E5-2699 v3", item_bits=32, own_keys=OWN_KEYS)
_ROW_HEADINGS = ("Large set", "Small set", "Partitions α", "Window ℓ")
_MARKS = {"": "", "dagger": ", 2nd row", "double_dagger": ", 3rd row"}
_TERMS = (
    "The paper calls the large party the sender, and the small one the receiver. A bin's items are cut into "
    "α partitions, and a larger window ℓ has the small party send more powers of its items."
)

# Each phase of Table 3: its heading, and where our measurements have it.
_PHASES = {
    "sender_pre": ("Large party's set-up, by threads", "setup", "large", None),
    "sender_online": ("Large party's query, by threads", "online", "large", None),
    "receiver_encrypt": ("Small party", "online", "small", "encryption"),
    "receiver_decrypt": ("Small party", "online", "small", "decryption"),
}
_DIRECTIONS = {"comm_receiver_to_sender": "small", "comm_sender_to_receiver": "large"}
_PARAMETERS: dict[str, tuple[str, Callable[[Run], float] | None]] = {
    "ring_degree": ("Ring degree", lambda run: run.parameter("fhe.ring_degree")),
    "cipher_modulus_bits": (
        "Modulus (bits)",
        lambda run: sum(convert(run.parameters["fhe.coeff_bits"], list[int])[:-1]),
    ),
    "plain_modulus": ("Plain modulus", lambda run: run.parameter("fhe.plain_modulus")),
    "decomposition_bit_count": ("Decomposition (bits)", None),
    "security": ("Security (bits)", lambda run: run.security_bits),
}


def _of_row(cell: Printed) -> list[Need]:
    return [of_protocol("clr17"), of_sizes(cell), *of_parameters(cell)]


def _whole(run: Run, metric: str, party: str | None = None) -> float:
    return run.spent("setup", metric, party) + run.spent("online", metric, party)


def _parameter(cell: Printed) -> Recipe:
    if value := _PARAMETERS[cell.metric][1]:
        return Recipe([of_protocol("clr17"), of_preset(cell.preset)], value)
    return never("today's SEAL has no such parameter, since it switches keys prime by prime")


def _computing(cell: Printed) -> Recipe:
    _, phase, party, step = _PHASES[cell.phase]
    threads = on_threads(cell.threads if party == "large" else 1)
    return Recipe(
        [*_of_row(cell), threads], lambda run: run.spent(phase, "compute_seconds", party, step=step)
    )


def _traffic(cell: Printed) -> Recipe:
    if not cell.network:
        return Recipe(_of_row(cell), lambda run: _whole(run, "bytes_sent", _DIRECTIONS[cell.metric]))
    _, bandwidth, rtt = LINKS[cell.network]
    return Recipe(_of_row(cell), lambda run: _whole(run, "bytes_sent") * 8 / bandwidth + rtt, modelled=True)


def _total(cell: Printed) -> Recipe:
    if cell.protocol == "clr17":
        keys = {key: getattr(cell, key) for key in ("protocol", "large_size", "small_size", "variant")}
        traffic = figure("clr17-table5", metric="comm", **keys)
        needs = _of_row(row_sending(traffic, cell.large_size, cell.small_size))
    else:
        needs = [of_protocol(cell.protocol), of_sizes(cell)]
    if not cell.network:
        return Recipe(needs, lambda run: _whole(run, "bytes_sent"))
    needs += [on_link(cell.network, TC_LINKS), on_threads(cell.threads)]
    return Recipe(needs, lambda run: run.total("seconds"))


def _sizes(cell: Printed) -> tuple[str, str]:
    return units.count(cell.large_size), units.number(cell.small_size)


def _row(cell: Printed) -> tuple[str, ...]:
    return (*_sizes(cell), units.number(cell.partitions), units.number(cell.window))


def _by_phase(cell: Printed) -> Place:
    heading, _, party, step = _PHASES[cell.phase]
    return Place(_row(cell), (heading, f"{cell.threads:g}" if party == "large" else f"{step}".title()))


def _by_link(cell: Printed) -> Place:
    if cell.network:
        return Place(_row(cell), ("Transfer (s)", LINKS[cell.network][0]))
    return Place(_row(cell), ("MB sent by", f"{_DIRECTIONS[cell.metric].title()} party"))


def _by_protocol(cell: Printed) -> Place:
    row = (*_sizes(cell), cell.protocol + _MARKS[cell.variant] + " (MiB)" * (cell.protocol == "psz16"))
    if cell.network:
        return Place(row, (f"{LINKS[cell.network][0]} (s)", units.plural(int(cell.threads), "thread")))
    return Place(row, ("Traffic", "MB"))


TABLES = {
    "clr17-table2": _table(
        "clr17, Table 2: encryption parameters",
        "The paper's parameter sets, and the presets that stand in for them.",
        ("Name",),
        lambda cell: Place((cell.preset,), (_PARAMETERS[cell.metric][0],)),
        _parameter,
        "Our modulus is a product of primes, beside one special prime for keys. The paper's SEAL8192-1 is "
        "short of 128-bit security, so ours has a smaller modulus.",
    ),
    "clr17-table3": _table(
        "clr17, Table 3: computation",
        "Seconds of computing.",
        _ROW_HEADINGS,
        _by_phase,
        _computing,
        f"{_TERMS} The paper draws its random factors and transforms its plaintexts in pre-processing. "
        "We do both in each query, so that one set-up serves many.",
    ),
    "clr17-table4": _table(
        "clr17, Table 4: communication",
        "Each party's traffic, and the modelled seconds to transfer it.",
        _ROW_HEADINGS,
        _by_link,
        _traffic,
        f"{_TERMS} Our traffic includes the keys. Our parties send while they compute, so a transfer "
        "has no time of its own: ours are bytes / rate and one round trip. Table 5 has timed totals.",
    ),
    "clr17-table5": _table(
        "clr17, Table 5: total cost against other protocols",
        "Traffic, and seconds from start to end, for one set-up and one query.",
        ("Large set", "Small set", "Protocol"),
        _by_protocol,
        _total,
        "Each clr17 row has the parameters of the row of Table 4 with its traffic. For some sizes the paper "
        "uses a second or third such row. Its psz16 traffic fits MiB (2²⁰ bytes), although it says MB.",
        unit=lambda cell: in_mebibytes(cell) if cell.protocol == "psz16" else cell.unit,
        parameters=RIVAL_PARAMETERS,
    ),
}
