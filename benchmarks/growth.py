"""How costs grow from 10^6 to 10^7 items, and what the harness itself takes.

    .venv/bin/python benchmarks/growth.py protocols [NAME ...] [--rounds N]
    .venv/bin/python benchmarks/growth.py files [--rounds N]
    .venv/bin/python benchmarks/growth.py harness

Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import PSILAB, Line, judge, parser_for, run_study

from psilab.implementations import engine
from psilab.plan import calibration

SIZES = (10**6, 10**7)
MOST_GROWTH = 13
CHECKOUT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def psilab(*words: str | Path) -> Usage:
    started = time.monotonic()
    with subprocess.Popen([*PSILAB, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"psilab {words[0]} failed.")
    return Usage(time.monotonic() - started, used.ru_utime + used.ru_stime, 1024 * used.ru_maxrss)


def saved(folder: str, experiment: dict[str, object]) -> Path:
    study = Path(folder, "study.yaml")
    study.write_text(json.dumps({"experiments": {"one": {"fidelity": "modelled", **experiment}}}))
    return study


def protocols(arguments: argparse.Namespace) -> Iterator[Line]:
    """A set-up and one query of 1,000 items, with `auto`: the least of a few rounds."""
    two_party = [name for name, one in engine.protocols().items() if not one.many_servers]
    for name in arguments.names or two_party:
        experiments = {
            str(size): {"protocol": name, "sets": {"large": size, "small": 1000}} for size in SIZES
        }
        rounds = [run_study(experiments).values() for _ in range(arguments.rounds)]
        sizes = list(zip(*rounds, strict=True))
        before, after = (
            min(one["setup_cpu_seconds"] + one["online_cpu_seconds"] for one in size) for size in sizes
        )
        yield f"{name}, CPU time, from {before:.3g} s", after / before, MOST_GROWTH
        before, after = (min(one["peak_rss_bytes"] for one in size) for size in sizes)
        yield f"{name}, memory, from {before / 2**20:.0f} MiB", after / before, MOST_GROWTH


def files(arguments: argparse.Namespace) -> Iterator[Line]:
    """Checking a study reads its set files."""
    used = []
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            with Path(scratch, "hosts.txt").open("w") as file:
                # In no order, which is the worst case for the sort.
                file.writelines(f"host-{number * 0x9E3779B1 % 2**32}.example.org\n" for number in range(size))
            sets = {"large": {"file": "hosts.txt"}, "small": 1000}
            study = saved(scratch, {"protocol": "ra18", "sets": sets})
            rounds = [psilab("check", study) for _ in range(arguments.rounds)]
            used.append(min(rounds, key=lambda one: one.cpu_seconds))
    few, many = used
    yield f"CPU time, from {few.cpu_seconds:.3g} s", many.cpu_seconds / few.cpu_seconds, MOST_GROWTH
    yield f"memory, from {few.peak_bytes / 2**20:.0f} MiB", many.peak_bytes / few.peak_bytes, MOST_GROWTH


def harness(_: argparse.Namespace) -> Iterator[Line]:
    """A run's cost is what one more tiny run adds to a study."""
    yield (
        "checking quick.yaml (s)",
        min(psilab("check", CHECKOUT / "configs/quick.yaml").seconds for _ in range(3)),
        1,
    )
    calibration.of_this_machine()  # Or the first study would take its time too.
    seconds = {}
    for runs in (2, 22):
        with tempfile.TemporaryDirectory() as scratch:
            sweep = {"sets.large": list(range(100, 100 + runs))}
            study = saved(scratch, {"protocol": "naive-hash", "sets": {"small": 10}, "sweep": sweep})
            seconds[runs] = psilab("run", study, "--out", Path(scratch, "out"), "--", "runs").seconds
    yield "a run with sets of its own (s)", (seconds[22] - seconds[2]) / 20, 1
    with tempfile.TemporaryDirectory() as scratch:
        grid: dict[str, object] = {
            "protocol": ["cm25", "apsi", "ra18", "kkrt16"],
            "network": ["lan", "wan-200", "wan-100", "wan-10", "wan-1"],
            "sets.large": [2000 * step for step in range(1, 51)],
            "sets.small": [20 * step for step in range(1, 11)],
        }
        study = saved(scratch, {"sweep": grid})
        yield "planning 10,000 runs (s)", psilab("check", study).seconds, 30
        yield "the same with each run's predictions (s)", psilab("plan", study).seconds, 30


def main() -> None:
    parser = parser_for(__doc__)
    commands = parser.add_subparsers(required=True)
    for measure in (protocols, files, harness):
        command = commands.add_parser(measure.__name__, help=measure.__doc__)
        command.set_defaults(measure=measure)
        if measure is protocols:
            command.add_argument("names", nargs="*")
        if measure is not harness:
            command.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    judge(arguments.measure(arguments))


if __name__ == "__main__":
    main()
