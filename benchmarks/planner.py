"""Holds the planner's predictions and choices against measurements, on shapes drawn from a seed.

    .venv/bin/python benchmarks/planner.py [--shapes 20] [--seed 13] [--repeats 5] [--threads 1]
                                           [--network lan] [--out DIR]

No shape is one that the calibration times. Each runs every secure two-party protocol for its result, on a
modelled link. A quarter have sets of equal size, and a quarter also run the presets. For each eight there is
one more with many servers, of which one is live. Each shape is calibrated for just before it runs, as
`psilab advise` would. A measurement is the median of the repeats. Exits with 1 if a target is missed.
The forecasts were tuned on the shapes of seeds 1 to 11.
"""

import json
import os
import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
from harness import PSILAB, Line, judge, output_of, parser_for

from psilab.implementations import engine

NETWORKS = ["lan", "wan-200", "wan-100", "wan-10", "wan-1"]
WITH_SERVERS = ["dopsi-poly", "dopsi"]
# For each protocol with presets: what makes `auto` give up the guarantees that they give up.
AS_WEAK: dict[str, dict[str, int]] = {
    "cm25": {"fhe.flooding_bits": 0},
    "clr17": {"fhe.flooding_bits": 0},
    "ra18": {"hashing.fingerprint_bits": 16},
    "tclz23": {"fhe.flooding_bits": 0},
}
PRESETS = {
    "cm25": ["fast-setup", "fast-intersection"],
    "clr17": ["SEAL8192-2"],
    "ra18": ["paper"],
    "tclz23": ["pub", "sym"],
}


def shapes(count: int, seed: int, networks: Sequence[str]) -> Iterator[Mapping[str, object]]:
    """Each shape's experiments, by name."""
    draw = random.Random(seed)
    for number in range(count):
        result = "union" if number % 4 == 3 else "intersection"
        sets = {"large": int(2 ** draw.uniform(13, 19.5)), "small": int(2 ** draw.uniform(2, 11.5))}
        if number % 8 in (0, 7):
            sets = dict.fromkeys(sets, int(2 ** draw.uniform(12, 16)))
        shape = {"sets": sets, "network": draw.choice(networks), "queries": draw.choice([1, 2, 4])}
        names = [
            name
            for name, one in engine.protocols().items()
            if one.result == result and not one.insecure and not one.many_servers
        ]
        experiments = {f"shape-{number}": shape | {"sweep": {"protocol": names}}}
        for name in filter(PRESETS.__contains__, names if number % 8 in (2, 3) else []):
            narrow = sets | {"item_bits": 28, "small": min(sets["small"], 64 if name == "cm25" else 5535)}
            cases = [*({"preset": one} for one in PRESETS[name]), {}, AS_WEAK[name]]
            presets = {"protocol": name, "sets": narrow, "cases": cases}
            experiments[f"presets-{number}-{name}"] = shape | presets
        yield experiments
    with_servers = [name for name in WITH_SERVERS if name in engine.protocols()]
    for number in range(count // 8):
        sets = {"large": int(2 ** draw.uniform(8, 11)), "small": int(2 ** draw.uniform(2, 8))}
        servers = {"servers": int(2 ** draw.uniform(1, 7)), "live_servers": 1}
        shape = {"sets": sets, "network": draw.choice(networks[:3]), "sweep": {"protocol": with_servers}}
        yield {f"shape-servers-{number}": shape | servers}


def measure(experiments: Mapping[str, object], count: int, threads: int, folder: Path) -> pd.DataFrame:
    """One row a run, with each cost as measured and as predicted."""
    study, results = folder / "planner.yaml", folder / "results"
    folder.mkdir(parents=True, exist_ok=True)
    content = {
        "repeats": count,
        "defaults": {"fidelity": "modelled", "threads": threads},
        "experiments": experiments,
    }
    study.write_text(json.dumps(content))
    uncalibrated = os.environ | {"XDG_CACHE_HOME": str(folder.absolute())}
    output_of(*PSILAB, "run", study, "--out", results, "--", "runs", env=uncalibrated)
    plan = json.loads(output_of(*PSILAB, "plan", study, "--out", results, "--json"))
    rows = pd.DataFrame(plan)
    predicted = pd.DataFrame(list(rows["predicted"]))
    repeats = pd.read_csv(results / "runs.csv")
    repeats["whole"] = repeats["setup_seconds"] + repeats["queries"] * repeats["online_seconds"]
    by_run = repeats.groupby("run_id")
    measured = by_run[list(predicted)].median().join(by_run["whole"].agg(quickest="min", slowest="max"))
    rows = rows.join(measured, on="run_id").join(predicted.add_prefix("predicted_"))
    for prefix in ("", "predicted_"):
        for cost in ("seconds", "cpu_seconds", "bytes"):
            rows[prefix + cost] = (
                rows[f"{prefix}setup_{cost}"] + rows["queries"] * rows[f"{prefix}online_{cost}"]
            )
    return rows


def accuracy(rows: pd.DataFrame) -> Iterator[Line]:
    """Of a whole run: the set-up and its queries."""
    for cost, most in (("bytes", 0.02), ("seconds", 0.15), ("cpu_seconds", None)):
        errors = (rows[f"predicted_{cost}"] / rows[cost] - 1).abs()
        yield f"{cost}: median error of {len(rows)} runs", errors.median(), None
        yield f"{cost}: share of runs off by over {most or 0.15:.0%}", (errors > (most or 0.15)).mean(), None
        yield f"{cost}: largest error", errors.max(), most
    # These two tell a wrong forecast from a machine that changes its speed.
    yield "seconds: slowest repeat / quickest, at worst", (rows["slowest"] / rows["quickest"]).max(), None
    outside = rows["predicted_seconds"] / rows["predicted_seconds"].clip(rows["quickest"], rows["slowest"])
    yield "seconds: largest error beyond the repeats' range", (outside - 1).abs().max(), None


def choices(rows: pd.DataFrame) -> Iterator[Line]:
    groups = [group for name, group in rows.groupby("experiment") if str(name).startswith("shape")]
    advised = [
        group.sort_values("predicted_seconds")["seconds"].iloc[0] / group["seconds"].min() for group in groups
    ]
    yield "advised / measured winner, at worst", max(advised), 1.15
    for name, group in rows[rows["experiment"].str.startswith("presets")].groupby("protocol"):
        ratios = [
            [
                auto / case["seconds"][case["preset"].notna()].min()
                for auto in case["seconds"][case["preset"].isna()]
            ]
            for _, case in group.groupby("experiment")
        ]
        yield f"{name}: auto / best preset, at worst", max(each[0] for each in ratios), 1.1
        yield f"{name}: the same with a preset's guarantees", max(each[-1] for each in ratios), 1.1


def main() -> None:
    parser = parser_for(__doc__)
    for option, default in (("--shapes", 20), ("--seed", 13), ("--repeats", 5), ("--threads", 1)):
        parser.add_argument(option, type=int, default=default)
    parser.add_argument(
        "--network", choices=NETWORKS, help="for all shapes. On lan, the time is nearly all computing"
    )
    parser.add_argument(
        "--out", type=Path, help="keeps the studies, their results and runs-and-predictions.csv here"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.out or Path(scratch)
        networks = [arguments.network] if arguments.network else NETWORKS
        drawn = enumerate(shapes(arguments.shapes, arguments.seed, networks))
        measured = [
            measure(shape, arguments.repeats, arguments.threads, folder / str(number))
            for number, shape in drawn
        ]
        rows = pd.concat(measured, ignore_index=True)
        rows.drop(columns="predicted").to_csv(folder / "runs-and-predictions.csv", index=False)
    judge([*accuracy(rows), *choices(rows)])


if __name__ == "__main__":
    main()
