"""Turns the points of protocol experiments into runs, each named by what decides its result."""

from dataclasses import dataclass, field
from typing import Any

from psilab import engine, machine
from psilab.errors import Problems, quote, suggest
from psilab.files import content_id
from psilab.folder import FORMAT_VERSION
from psilab.plan import columns
from psilab.plan.set_choice import Choice, SetChooser, size_of
from psilab.study import model, parameters
from psilab.study.expand import Experiment
from psilab.study.networks import Network, Profiles, network_of
from psilab.study.quantities import show_bytes
from psilab.study.settings import BAD, PARAMETER_GROUPS, Layer, dotted_keys, line_of, value_of

ROLES = ("large", "small")


@dataclass
class Run:
    """Points that come to the same run share it."""

    spec: dict[str, Any]  # What run.yaml holds.
    repeats: int = 0
    timeout: float = 0.0
    skip: str = ""  # Why this machine cannot do it.


@dataclass
class Point:
    experiment: Experiment
    settings: Layer
    network: Network
    choice: Choice
    written: dict[str, Any]  # The parameters as the study gives them.
    request: dict[str, Any]
    answer: dict[str, Any] = field(default_factory=dict)
    run_id: str = ""

    @property
    def repeats(self) -> int:
        return int(value_of(self.settings, "repeats"))

    @property
    def threads(self) -> dict[str, int]:
        keys = {
            role: f"threads.{role}" if f"threads.{role}" in self.settings else "threads" for role in ROLES
        }
        return {role: value_of(self.settings, key) for role, key in keys.items()}

    def row(self, swept_keys: list[str]) -> columns.Row:
        """The columns of runs.csv that are known before the run."""
        resolved = {
            **self.written,
            **self.answer["parameters"],
            **{f"network.{key}": value for key, value in self.network.link.items()},
            **{f"threads.{role}": count for role, count in self.threads.items()},
        }
        return {
            "experiment": self.experiment.name,
            "run_id": self.run_id,
            "protocol": self.request["protocol"],
            "preset": self.request["preset"],
            "large_size": self.request["large_size"],
            "small_size": max(self.request["small_sizes"]),
            "item_bits": self.answer["item_bits"],
            "queries": len(self.request["small_sizes"]),
            "servers": 1,
            "live_servers": 1,
            "threads": max(self.threads.values()),
            "network": self.network.name,
            "bandwidth": self.network.bandwidth,
            "rtt": self.network.link["rtt"],
            **{
                key: self.answer["guarantees"].get(key)
                for key in ("security_bits", "circuit_privacy", "flooding_bits", "error_bound_log2")
            },
            **{key: columns.cell(self.settings, key, resolved) for key in swept_keys},
        }


def check_point(
    settings: Layer, experiment: Experiment, profiles: Profiles, chooser: SetChooser, problems: Problems
) -> Point | None:
    """All that can be checked without the engine's `resolve`."""
    for key in ("items", "trials"):
        if key in settings and not settings[key].inherited:
            problems.add(
                settings[key].line, key, "applies to hashing experiments. Give a `kind`, or remove it"
            )
    network = network_of(settings, profiles, problems)
    choice = chooser.choose(settings, experiment)
    protocol = _protocol(settings, experiment, problems)
    if not protocol:
        return None
    preset = _preset(settings, protocol, problems)
    declared = parameters.declared_by(protocol["parameters"])
    written = parameters.typed_parameters(settings, protocol["name"], declared, problems)
    values = parameters.with_absolute_paths(written, settings, declared, chooser.base, problems)
    known = dotted_keys(model.Settings)
    given = [preset, *values.values(), *(one.value for key, one in settings.items() if key in known)]
    if not network or not choice or any(value is BAD for value in given):
        return None
    item_bits = value_of(settings, "sets.item_bits")
    if item_bits and not chooser.fits_width(settings, choice, item_bits, experiment.line):
        return None
    request = {
        "protocol": protocol["name"],
        "preset": preset,
        "large_size": size_of(choice.large),
        "small_sizes": [size_of(source) for source in choice.small],
        "synthetic": choice.synthetic,
        "item_bits": item_bits,
        "objective": value_of(settings, "objective"),
        "bandwidth": network.bandwidth,
        "rtt": network.link["rtt"],
        "parameters": values,
    }
    return Point(experiment, settings, network, choice, written, request)


def _protocol(settings: Layer, experiment: Experiment, problems: Problems) -> dict[str, Any] | None:
    protocols = engine.protocols()
    name = value_of(settings, "protocol")
    if name is None:
        misspelt = any(one.value is BAD and key.lower().startswith("pro") for key, one in settings.items())
        if not misspelt:
            message = (
                f"the experiment {quote(experiment.name)} names none. Choose from: {', '.join(protocols)}"
            )
            problems.add(experiment.line, "protocol", message)
    elif name is not BAD and name not in protocols:
        problems.add(
            settings["protocol"].line, "protocol", f"{quote(name)} is not known. {suggest(name, protocols)}"
        )
    return protocols.get(name)


def _preset(settings: Layer, protocol: dict[str, Any], problems: Problems) -> Any:
    name = value_of(settings, "preset")
    presets = [preset["name"] for preset in protocol["presets"]]
    if name in (None, BAD, *presets):
        return name
    if settings["preset"].inherited:
        return None
    message = f"{protocol['name']} has no preset {quote(name)}. {suggest(name, presets)}"
    problems.add(settings["preset"].line, "preset", message)
    return BAD


def resolve(points: list[Point], chooser: SetChooser, problems: Problems) -> None:
    for point, answer in zip(points, engine.resolve([point.request for point in points]), strict=True):
        point.answer = answer
        for error in answer["errors"]:
            problems.add(_line_at_fault(point, error["key"]), error["key"], error["message"])
        if not answer["errors"]:
            chooser.fits_width(point.settings, point.choice, answer["item_bits"], point.experiment.line)
            for note in answer["notes"]:
                point.experiment.note(note)


def _line_at_fault(point: Point, key: str) -> int:
    """A parameter that the study leaves out is the doing of its neighbours, or of the preset."""
    line = point.experiment.line
    if key.startswith(PARAMETER_GROUPS):
        line = line_of(point.settings, key.partition(".")[0], line_of(point.settings, "preset", line))
    return line_of(point.settings, key, line)


def name_runs(points: list[Point], chooser: SetChooser, no_namespaces: str | None) -> dict[str, Run]:
    runs: dict[str, Run] = {}
    protocols = engine.protocols()
    shared_source = engine.describe()["source_hash"]
    for point in points:
        protocol = protocols[point.request["protocol"]]
        asked = value_of(point.settings, "fidelity")
        identity = {
            "format_version": FORMAT_VERSION,
            **{
                key: point.request[key]
                for key in ("protocol", "preset", "large_size", "small_sizes", "synthetic")
            },
            **{key: point.answer[key] for key in ("item_bits", "parameters")},
            "threads": point.threads,
            "sets": chooser.register(point.choice, point.answer["item_bits"]),
            "link": point.network.link,
            "fidelity": asked if asked != "auto" else "modelled" if no_namespaces else "emulated",
            "sources": {"shared": shared_source, "protocol": protocol["source_hash"]},
        }
        point.run_id = content_id("r", identity)
        if point.run_id not in runs:
            spec = {
                **identity,
                "result": protocol["result"],
                **{key: point.answer[key] for key in ("output_party", "guarantees", "notes")},
                "may_fall_back": True,
            }
            runs[point.run_id] = Run(
                spec, skip=_why_skipped(spec, point.answer["memory_bytes"], no_namespaces)
            )
        run = runs[point.run_id]
        run.repeats = max(run.repeats, point.repeats)
        run.timeout = max(run.timeout, value_of(point.settings, "timeout"))
        run.spec["may_fall_back"] &= asked == "auto"
    return runs


def _why_skipped(spec: dict[str, Any], memory_bytes: int, no_namespaces: str | None) -> str:
    if (threads := max(spec["threads"].values())) > machine.cores():
        return f"it needs {threads} threads, and this machine has {machine.cores()}"
    if memory_bytes > machine.memory_bytes():
        has = show_bytes(machine.memory_bytes())
        return f"it needs about {show_bytes(memory_bytes)} of memory, and this machine has {has}"
    if no_namespaces and spec["fidelity"] != "modelled":
        return f"this machine cannot give fidelity {spec['fidelity']}: {no_namespaces}"
    return ""
