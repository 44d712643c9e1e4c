"""The fidelity at which this machine can give a run, or why it cannot run it at all."""

from typing import Any

from psilab import machine
from psilab.errors import plural
from psilab.study.quantities import show_bytes

Answer = dict[str, Any]

# Beyond this many, servers that each have a process mostly wait for a core.
_FEW_SERVERS = 8
# Verifying holds a set as stored, and again as sorted keys.
BYTES_A_NUMBER = 24


def chosen(asked: str, answer: Answer, servers: int, no_namespaces: str | None) -> str:
    if asked != "auto":
        return asked
    if no_namespaces:
        return "modelled"
    if "layout" not in answer:
        return "emulated"
    fits = servers <= _FEW_SERVERS and _memory_bytes("emulated", answer) <= machine.memory_bytes()
    return "emulated" if fits and not why_not_emulated(answer, servers) else "replayed"


def why_not_emulated(answer: Answer, servers: int) -> str:
    layout = answer.get("layout", {})
    if "in_turn" in answer:
        return "a client that asks them in turn is a new process for each"
    if layout.get("live_servers", servers) < servers:
        return f"only {layout['live_servers']:,} of the {servers:,} servers are live"
    return "the servers' time is extrapolated" if layout.get("extrapolate") else ""


def crowding(servers: int, threads: int) -> str:
    if servers == 1 or servers * threads <= machine.cores():
        return ""
    return (
        f"Emulated servers share {plural(machine.cores(), 'core')} here, so their times include waiting. "
        "With fidelity: replayed, each is timed as if it had its own."
    )


def needs(spec: dict[str, Any], answer: Answer) -> dict[str, int]:
    """`threads` are one party's, and `cores` keep all that run at once from waiting for each other."""
    threads = spec["threads"]
    at_once = answer["layout"]["live_servers"] if "layout" in answer and spec["fidelity"] == "emulated" else 1
    return {
        "threads": max(threads.values()),
        "cores": threads["small"] + at_once * threads["large"],
        "memory_bytes": _memory_bytes(spec["fidelity"], answer),
    }


def why_too_big(needed: dict[str, int]) -> str:
    if needed["threads"] > machine.cores():
        return f"it needs {needed['threads']} threads, and this machine has {machine.cores()}"
    if needed["memory_bytes"] > machine.memory_bytes():
        has = show_bytes(machine.memory_bytes())
        return f"it needs about {show_bytes(needed['memory_bytes'])} of memory, and this machine has {has}"
    return ""


def why_not_timed(fidelity: str, no_namespaces: str | None) -> str:
    if no_namespaces and fidelity != "modelled":
        return f"this machine cannot give fidelity {fidelity}: {no_namespaces}"
    return ""


def _memory_bytes(fidelity: str, answer: Answer) -> int:
    if "layout" not in answer:
        return int(answer["memory_bytes"])
    held = answer["held_sizes"]
    # The dealer, the leader and the client count too. An owner is done before its server needs much.
    apart = answer["memory_bytes"] * (len(held) + 3)
    parties = apart if fidelity == "emulated" else answer["together_memory_bytes"]
    return int(max(parties, sum(held) * BYTES_A_NUMBER))
