"""Where each protocol's CPU time goes, by sampling. It needs `perf`, and the engine with its symbols.

    .venv/bin/python benchmarks/floors.py [--symbols 5] [CASE ...]

The floor is the time inside the bare arithmetic: NTTs, products of limbs, curve points, AES and hashes.
The same algorithm on the same kernels cannot go below it. A query is what further queries add to a run.
"""

import argparse
import os
import re
import shlex
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from cases import CASES
from harness import run_study
from rich.console import Console
from rich.table import Table

ENGINE = Path(__file__).resolve().parents[1] / "build/engine/bin/psilab-engine"
SAMPLES_A_SECOND = 997
# A symbol counts for the first that it matches.
ARITHMETIC = {
    "NTTs": r"(?i)ntt|transform_(to|from)_rev|Transform(To|From)BitReverse",
    "Products": r"FloatModulus|fhe::Modulus|dyadic_product|_poly_\w*coeffmod|Eltwise|"
    r"BasisConverter|from_roots|CRTBasis|ScaleAndRound|ModMul|polynomial::.*roots",
    "Curve": r"gls254|libsodium.*(fe25519|ge25519|ristretto)",
    "AES, hashes": r"libcrypto|libsodium",
}

Profile = dict[str, float]  # seconds by symbol


def sample(case: str, queries: int) -> Profile:
    with tempfile.TemporaryDirectory() as scratch:
        wrapper, engine = Path(scratch, "engine"), shlex.quote(str(ENGINE))
        record = f"perf record -q -N -e cpu-clock -F {SAMPLES_A_SECOND} -o {shlex.quote(scratch)}/$$.data"
        wrapper.write_text(
            f'#!/bin/sh\ncase $1 in party | together) exec {record} -- {engine} "$@" ;; esac\n'
            f'exec {engine} "$@"\n'
        )
        wrapper.chmod(0o755)
        run_study({case: CASES[case] | {"queries": queries}}, os.environ | {"PSILAB_ENGINE": str(wrapper)})
        profile: Profile = defaultdict(float)
        for data in Path(scratch).glob("*.data"):
            command = ["perf", "report", "-q", "--stdio", "-F", "sample,dso,symbol", "-i", str(data)]
            for line in filter(None, subprocess.check_output(command, text=True).split("\n")):
                samples, library, _, symbol = line.split(maxsplit=3)
                name = (
                    "the kernel"
                    if "kernel" in library
                    else f"{library} {re.sub('^0x.*', '', symbol.strip())}"
                )
                profile[name] += int(samples) / SAMPLES_A_SECOND
    return profile


def stages(case: str) -> dict[str, Profile]:
    further = 1 if "servers" in CASES[case] else 8
    one, more = sample(case, 1), sample(case, 1 + further)
    query = {name: (more[name] - one[name]) / further for name in one.keys() | more.keys()}
    return {"set-up": {name: one[name] - query[name] for name in query}, "query": query}


def kind_of(symbol: str) -> str | None:
    return next((kind for kind, pattern in ARITHMETIC.items() if re.search(pattern, symbol)), None)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--symbols", type=int, default=0, help="also list so many of the costliest functions")
    arguments = parser.parse_args()
    table = Table("", "", "CPU (s)", *ARITHMETIC, "Time / floor")
    for case in arguments.cases:
        for stage, profile in stages(case).items():
            whole = sum(profile.values())
            parts = [
                sum(value for name, value in profile.items() if kind_of(name) == kind) for kind in ARITHMETIC
            ]
            if whole > 0.02 and sum(parts) > 0:  # Less is a few samples' noise.
                shares = (f"{max(part, 0) / whole:.0%}" for part in parts)
                table.add_row(case, stage, f"{whole:.3g}", *shares, f"{whole / sum(parts):.1f}")
                for name in sorted(profile, key=profile.__getitem__, reverse=True)[: arguments.symbols]:
                    print(f"{case}, {stage}: {profile[name] / whole:4.0%} {name[:150]}")
    Console(width=130).print(table)


if __name__ == "__main__":
    main()
