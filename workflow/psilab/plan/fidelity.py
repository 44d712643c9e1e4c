"""The fidelity at which this machine can give a run, or why it cannot run it at all."""

from typing import Any

from psilab import machine
from psilab.errors import plural
from psilab.plan.set_choice import BYTES_A_NUMBER
from psilab.study.quantities import show_bytes

Answer = dict[str, Any]

# Beyond this many, servers that each have a process mostly wait for a core.
_FEW_SERVERS = 8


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


def why_skipped(spec: dict[str, Any], answer: Answer, no_namespaces: str | None) -> str:
    if (threads := max(spec["threads"].values())) > machine.cores():
        return f"it needs {threads} threads, and this machine has {machine.cores()}"
    if (needed := _memory_bytes(spec["fidelity"], answer)) > machine.memory_bytes():
        has = show_bytes(machine.memory_bytes())
        return f"it needs about {show_bytes(needed)} of memory, and this machine has {has}"
    if no_namespaces and spec["fidelity"] != "modelled":
        return f"this machine cannot give fidelity {spec['fidelity']}: {no_namespaces}"
    return ""


def _memory_bytes(fidelity: str, answer: Answer) -> int:
    if "layout" not in answer:
        return int(answer["memory_bytes"])
    held = answer["held_sizes"]
    # The dealer, the leader and the client count too. An owner is done before its server needs much.
    apart = answer["memory_bytes"] * (len(held) + 3)
    parties = apart if fidelity == "emulated" else answer["together_memory_bytes"]
    return int(max(parties, sum(held) * BYTES_A_NUMBER))
