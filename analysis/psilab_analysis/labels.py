"""What each column and parameter is called in a report, and how its values read."""

import math
from collections.abc import Iterable, Mapping

from psilab_records import units

_LABELS = {
    "large_size": "Large set",
    "small_size": "Small set",
    "item_bits": "Item width (bits)",
    "item_width": "Item width (bits)",
    "rtt": "Round trip",
    "run_id": "Run",
    "setup_seconds": "Set-up time",
    "setup_cpu_seconds": "Set-up CPU time",
    "setup_bytes": "Set-up traffic",
    "setup_fidelity": "Set-up fidelity",
    "online_seconds": "Time per query",
    "online_cpu_seconds": "CPU time per query",
    "online_bytes": "Traffic per query",
    "modelled_setup_seconds": "Modelled set-up time",
    "modelled_online_seconds": "Modelled time per query",
    "large_machine": "Large party's machine",
    "small_machine": "Small party's machine",
    "result": "Kind of result",
    "total_seconds": "Time in all",
    "total_bytes": "Traffic in all",
    "large_cpu_seconds": "Large party's CPU time",
    "small_cpu_seconds": "Small party's CPU time",
    "large_bytes_sent": "Sent by the large party",
    "small_bytes_sent": "Sent by the small party",
    "stored_bytes": "Stored",
    "value_bytes": "Length of a value",
    "values": "Values of",
    "peak_rss_bytes": "Peak memory",
    "error_bound_log2": "Error bound (log₂)",
    "network_seconds": "Time on the network",
    "leader_bytes": "The leader's traffic",
    "cpu_seconds": "CPU time",
    "seconds": "Time",
    "bytes": "Traffic",
    "functions": "Hash functions",
    "max_evictions": "Eviction limit",
    "rate": "Failure rate",
    "ci_low": "Lower confidence limit",
    "ci_high": "Upper confidence limit",
    "coeff_bits": "Modulus bits",
    "receiver_coeff_bits": "Receiver modulus bits",
    "up": "Rate up",
    "down": "Rate down",
    "tcp": "TCP",
    "mtu": "MTU",
    "congestion": "Congestion control",
    "headers": "Headers counted",
    "npm": "NPM",
}
PARAMETER_GROUPS = ("hashing.", "fhe.", "options.")
_GROUPS = (*PARAMETER_GROUPS, "sets.", "network.")
_RATES = ("bandwidth", "network.up", "network.down")  # also after `leader.` or `client.`
_WHEN_EMPTY = {"preset": "no preset"}
_COUNTED = {"servers": "server", "queries": "query", "threads": "thread", "clients": "client"}
_FLAGS = {"true": "on", "false": "off"}
_NAMES = (
    "experiment",
    "protocol",
    "preset",
    "result",
    "network",
    "machine",
    "topology",
    "fidelity",
    "method",
    "status",
)


def label(column: str) -> str:
    name = column.partition(".")[2] if column.startswith(_GROUPS) else column
    words = name.replace("_", " ").replace(".", " ")
    return _LABELS.get(name, words[:1].upper() + words[1:])


def lower_label(column: str) -> str:
    """The label within a sentence."""
    text = label(column)
    return text if text[:2].isupper() else text[:1].lower() + text[1:]


def scale_of(column: str) -> units.Scale | None:
    if column.endswith(("seconds", "rtt", "network.jitter")):
        return units.SECONDS
    if column.endswith(("bytes", "bytes_sent")):
        return units.BYTES
    return units.RATES if column.endswith(_RATES) else None


def is_cost(column: str) -> bool:
    return column.endswith(("seconds", "bytes", "bytes_sent", "bill"))


def is_time(column: str) -> bool:
    return column.endswith("seconds")


def is_empty(value: object) -> bool:
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))


def show(column: str, value: object) -> str:
    """A value of a column, with its unit."""
    if is_empty(value):
        if column.endswith(_RATES):
            return "unshaped"
        return _WHEN_EMPTY.get(column, "auto" if "." in column else units.MISSING)
    if isinstance(value, list):
        texts = [show(column, each) for each in value]
        return ("; " if any("," in text for text in texts) else ", ").join(texts)
    if isinstance(value, bool):
        return "on" if value else "off"
    if not isinstance(value, int | float):
        return str(value) if column in _NAMES else _FLAGS.get(str(value).lower(), str(value))
    if column == "bill":
        return units.digits(value)
    if scale := scale_of(column):
        return units.scaled(value, scale, trim=not is_cost(column))
    return units.count(value) if isinstance(value, float) or value < 2**53 else f"{value:,}"


def phrase(values: Mapping[str, object]) -> str:
    """Values that say what they are: `fast-setup, small set 64, packed on`."""
    return ", ".join(_with_label(column, value) for column, value in values.items())


def _with_label(column: str, value: object) -> str:
    if column in _COUNTED and isinstance(value, float) and not math.isnan(value):
        return units.plural(int(value), _COUNTED[column], column)
    return show(column, value) if column in _NAMES else f"{lower_label(column)} {show(column, value)}"


def nickname(values: Mapping[str, object]) -> str:
    """A short name for one of several settings of the same keys: `fast-setup, packed`."""
    names = {column: value for column, value in values.items() if str(value) not in _FLAGS}
    if names.get("topology") == "star":
        names.pop("fanout", None)
    if "protocol" in names:  # Another protocol's parameter is not `auto` for this one.
        names = {"protocol": names["protocol"]} | {
            column: value
            for column, value in names.items()
            if not (is_empty(value) and ("." in column or column == "preset"))
        }
    if not names:
        return phrase(values)
    return ", ".join(
        [phrase(names), *(lower_label(column) for column, value in values.items() if value == "true")]
    )


def shortened(name: str, most: int = 32) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def named(columns: Iterable[str]) -> str:
    return units.listed([lower_label(column) for column in columns])
