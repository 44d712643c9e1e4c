"""The arguments of `psilab advise`, and what it prints."""

import argparse
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from psilab import advice, summary
from psilab.errors import Refusal, quote, suggest
from psilab.listings import print_wrapped
from psilab.study import networks, quantities
from psilab.study.quantities import show_bytes, show_seconds


def run(arguments: argparse.Namespace) -> int:
    job = advice.Job(
        large=_set("--large", arguments.large, arguments.large_column or arguments.column),
        small=_set("--small", arguments.small, arguments.small_column or arguments.column),
        network=_network(arguments),
        queries=_positive("--queries", arguments.queries),
        servers=_positive("--servers", arguments.servers) if arguments.servers else None,
        threads=_positive("--threads", arguments.threads),
        result="union" if arguments.union else "intersection",
        objective=arguments.objective,
    )
    found = advice.advise(job, arguments.out)
    if arguments.json:
        print(
            json.dumps(
                {"ranked": found.ranked, "left_out": found.left_out, "study": str(found.study)}, indent=1
            )
        )
    else:
        _print(found, job)
    return 0


def _parsed(option: str, parse: Callable[[object], Any], text: str) -> Any:
    try:
        return parse(text)
    except ValueError as error:
        raise Refusal(f"{option}: {error}") from None


def _positive(option: str, text: str) -> int:
    if (count := int(_parsed(option, quantities.count, text))) < 1:
        raise Refusal(f"{option}: {quote(text)} is too few. Give 1 or more")
    return count


def _set(option: str, text: str, column: str | None) -> int | dict[str, Any]:
    try:
        return quantities.count(text)
    except ValueError as error:
        path = Path(text)
        if not path.exists() and not set("*?[") & set(text):
            raise Refusal(f"{option}: there is no file {quote(text)}, and as a count, {error}") from None
    is_table = bool({".csv", ".tsv", ".xlsx"} & {suffix.lower() for suffix in path.suffixes})
    return {"file": str(path.absolute()), **({"column": column} if column and is_table else {})}


def _network(arguments: argparse.Namespace) -> dict[str, str]:
    if arguments.network not in (profiles := networks.built_in()):
        raise Refusal(
            f"--network: {quote(arguments.network)} is not known. {suggest(arguments.network, profiles)} "
            "For a link of your own, give --bandwidth and --rtt."
        )
    settings = {"network": arguments.network}
    for key, parse in (("bandwidth", quantities.rate), ("rtt", quantities.duration)):
        if text := getattr(arguments, key):
            _parsed(f"--{key}", parse, text)
            settings[f"network.{key}"] = text
    return settings


def _name(entry: advice.Entry) -> str:
    return str(entry["protocol"]) + (
        ", in turn" if entry["in_turn"] else f", {entry['topology']}" * bool(entry["topology"])
    )


def _print(found: advice.Advice, job: advice.Job) -> None:
    rows = [
        ["", "Predicted", "in all", "sent", "set-up", "sent", "a query", "sent", "memory", "error", "replies"]
    ]
    for rank, entry in enumerate(found.ranked, 1):
        predicted, bound = entry["predicted"], entry["error_bound_log2"]
        costs = [
            show(values[f"{phase}_{cost}"])
            for values, phase in ((entry, "total"), (predicted, "setup"), (predicted, "online"))
            for cost, show in (("seconds", show_seconds), ("bytes", show_bytes))
        ]
        error = "0" if bound is None else f"2^{math.ceil(bound)}"
        memory = show_bytes(predicted["peak_rss_bytes"])
        rows.append([f"{rank}.", _name(entry), *costs, memory, error, entry["circuit_privacy"] or ""])
    summary.print_table(rows, left=2)
    print(f"\nIn all is the set-up and {job.queries:,} {'query' if job.queries == 1 else 'queries'}.")
    print("Error bounds the chance of a wrong answer. All protocols assume that the parties follow them.\n")

    said: dict[str, dict[str, None]] = {}
    for entry in found.ranked:
        for text in (entry["learns"], *entry["notes"]):
            said.setdefault(text, {})[entry["protocol"]] = None
    for text, names in said.items():
        print_wrapped(f"{', '.join(names)}: {text}", 0)
    for entry in found.left_out:
        print_wrapped(f"{entry['protocol']} is left out: {entry['reason']}", 0)
    print(f"\nAdvised: {_name(found.ranked[0])}. To check it: psilab run {found.study}")
