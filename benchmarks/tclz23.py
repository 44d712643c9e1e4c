"""tclz23 at 2^20 x 2^10 items of 128 bits, against its paper's traffic and our own apsi.

    .venv/bin/python benchmarks/tclz23.py

Every run is verified. Exits with 1 if a target is missed.
"""

from collections.abc import Iterator

from harness import Line, judge, run_study

MIB = 2**20
PAPERS_MIB = {"pub": 2.767, "sym": 4.341}
SETS = {"large": 2**20, "small": 2**10, "item_bits": 128}
PUB = {"protocol": "tclz23", "preset": "pub", "sets": SETS}
ONLY_OF_THE_UNION = ("options.test", "options.oprf", "options.item_bytes", "fhe.flooding_bits")


def traffic() -> Iterator[Line]:
    others = {"auto": {"protocol": "tclz23", "network": "wan-1"}, "jsz22": {"protocol": "jsz22"}}
    experiments = {name: PUB | {"preset": name} for name in PAPERS_MIB}
    experiments |= {name: {**keys, "sets": SETS} for name, keys in others.items()}
    for name, outcome in run_study(experiments).items():
        yield (
            f"{name}, traffic (MiB)",
            (outcome["setup_bytes"] + outcome["online_bytes"]) / MIB,
            PAPERS_MIB.get(name),
        )
        yield f"{name}, set-up (s)", outcome["setup_cpu_seconds"], None
        yield f"{name}, query (s)", outcome["online_cpu_seconds"], None
        yield f"{name}, memory (MiB)", outcome["peak_rss_bytes"] / MIB, 2048 if name == "pub" else None


def speed() -> Iterator[Line]:
    repeated = PUB | {"queries": 8}
    pub = run_study({f"on {count}": repeated | {"threads": count} for count in (1, 2)})
    one, two = pub.values()
    same = {key: value for key, value in one.parameters.items() if key not in ONLY_OF_THE_UNION}
    apsi = run_study({"apsi": {"protocol": "apsi", "sets": SETS, "queries": 8, **same}})["apsi"]
    yield "apsi, query (s)", apsi["online_cpu_seconds"], None
    yield "pub, query (s)", one["online_cpu_seconds"], 1.5 * apsi["online_cpu_seconds"]
    for phase in ("setup", "online"):
        yield f"pub, {phase}, two threads / one", two[f"{phase}_seconds"] / one[f"{phase}_seconds"], 1 / 1.6


if __name__ == "__main__":
    judge([*traffic(), *speed()])
