"""Loads a results folder."""

import json
import lzma
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from psilab_analysis.csvfiles import damaged, read_csv
from psilab_analysis.errors import ReportError
from psilab_analysis.measurements import load_measurements, with_server_costs

FORMAT_VERSION = 1

_PLAIN_LINK = {"jitter": 0, "loss": 0, "tcp": "warm"}
_RUN_TEXT = (
    *("experiment", "run_id", "protocol", "preset", "network", "machine", "fidelity", "setup_fidelity"),
    *("compute_method", "circuit_privacy", "status", "reason"),
)
_RUN_NUMBERS = (
    *("repeat", "large_size", "small_size", "item_bits", "queries", "bandwidth", "rtt", "time_scale"),
    *("security_bits", "flooding_bits", "error_bound_log2", "result_size", "false_positives"),
    *("false_negatives", "setup_seconds", "setup_cpu_seconds", "setup_bytes", "online_seconds"),
    *("online_cpu_seconds", "online_bytes", "peak_rss_bytes", "servers", "live_servers"),
)
_HASHING_TEXT = ("experiment", "kind", "insertion", "method")
_HASHING_NUMBERS = (
    *("functions", "bins", "tables", "stash", "items", "load", "max_evictions", "trials", "failures"),
    *("rate", "ci_low", "ci_high", "max_bin_load", "cpu_seconds"),
)


class Experiment(BaseModel):
    name: str
    label: str | None = None
    kind: str = "protocol"
    compare_with: list[str] = []
    swept: list[str] = []
    notes: list[str] = []

    @property
    def title(self) -> str:
        return self.label or self.name


class Protocol(BaseModel):
    name: str
    title: str = ""
    paper: str | None = None
    learns: str = ""
    insecure: bool = False
    presets: list[dict[str, Any]] = []


class Manifest(BaseModel):
    title: str | None = None
    command: str = ""
    notes: list[str] = []
    machine: dict[str, Any] = {}
    versions: dict[str, Any] = {}
    protocols: list[Protocol] = []
    experiments: list[Experiment]
    report: dict[str, dict[str, dict[str, Any]]] = {}


@dataclass(frozen=True)
class Results:
    """In the three tables, numbers are floats (NaN where empty) and all else is text ("" where empty)."""

    folder: Path
    manifest: Manifest
    runs: pd.DataFrame  # with measurements.SERVER_COSTS
    measurements: pd.DataFrame  # by role: see load_measurements
    hashing: pd.DataFrame
    settings: dict[str, dict[str, Any]]  # each run's run.yaml, by run_id
    records: dict[str, list[dict[str, Any]]]  # each run's run*.json, by run_id

    def rows_of(self, experiment: Experiment) -> pd.DataFrame:
        """An experiment's rows of runs.csv or hashing.csv."""
        table = self.runs if experiment.kind == "protocol" else self.hashing
        return table[table["experiment"] == experiment.name]

    def comparing(self, name: str) -> list[Experiment]:
        """The experiments whose `compare_with` names a published table."""
        return [experiment for experiment in self.manifest.experiments if name in experiment.compare_with]

    def parameters(self, run_id: str) -> dict[str, Any]:
        return dict(self.settings.get(run_id, {}).get("parameters") or {})

    def link(self, run_id: str) -> dict[str, Any]:
        return dict(self.settings.get(run_id, {}).get("link") or {})

    def insecure(self) -> set[str]:
        return {protocol.name for protocol in self.manifest.protocols if protocol.insecure}


def impairments(link: Mapping[str, Any]) -> dict[str, Any]:
    """What makes a link worse than its rate and round trip suggest."""
    return {key: link[key] for key, plain in _PLAIN_LINK.items() if link.get(key, plain) != plain}


def load_results(folder: Path) -> Results:
    manifest = _load_manifest(folder)
    if any(each.kind == "protocol" for each in manifest.experiments):
        _require(folder / "runs.csv")
    if any(each.kind != "protocol" for each in manifest.experiments):
        _require(folder / "hashing.csv")
    runs = read_csv(folder / "runs.csv", _RUN_TEXT, _RUN_NUMBERS, ("experiment", "status"))
    # Folders of earlier versions of the study may still be there: only those in runs.csv count.
    wanted = set(runs["run_id"])
    folders = [path for path in sorted(folder.glob("runs/*")) if path.name in wanted]
    yaml = YAML(typ="safe")
    measurements = load_measurements(as_stored(folder / "measurements.csv"))
    return Results(
        folder,
        manifest,
        with_server_costs(runs, measurements),
        measurements,
        read_csv(folder / "hashing.csv", _HASHING_TEXT, _HASHING_NUMBERS, ("experiment",)),
        {run.name: _read_map(path, yaml.load) for run in folders for path in run.glob("run.yaml")},
        {run.name: [_read_record(path) for path in sorted(run.glob("run*.json"))] for run in folders},
    )


def _load_manifest(folder: Path) -> Manifest:
    path = folder / "manifest.json"
    if not path.is_file():
        fault = "it has no manifest.json" if folder.is_dir() else "there is no such folder"
        raise ReportError(
            f"{folder} is not a results folder: {fault}. "
            "Name the folder that `psilab run` wrote, such as results/quick."
        )
    try:
        return Manifest.model_validate(read_json(path))
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def _require(path: Path) -> None:
    if not path.is_file():
        raise ReportError(f"{path} is missing. Run the study again to write it; finished runs are kept.")


def as_stored(path: Path) -> Path:
    """A small export compresses its largest files."""
    packed = path.with_name(f"{path.name}.xz")
    return packed if packed.is_file() and not path.is_file() else path


def read_json(path: Path) -> dict[str, Any]:
    return _read_map(path, json.loads)


def _read_record(path: Path) -> dict[str, Any]:
    record = read_json(path)
    return {key: record.get(key) for key in ("machine", "versions", "time_scale", "probes")}


def _read_map(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        stored = path.read_bytes()
        content = parse((lzma.decompress(stored) if path.suffix == ".xz" else stored).decode())
    except (OSError, ValueError, YAMLError, lzma.LZMAError) as error:
        raise damaged(path, " ".join(str(error).split())) from error
    if not isinstance(content, dict):
        raise damaged(path, "it holds no keys and values")
    version = content.get("format_version", FORMAT_VERSION)
    if not isinstance(version, int):
        raise damaged(path, f"its format_version is {version!r}")
    if version > FORMAT_VERSION:
        raise ReportError(
            f"{path} has format {version}, but this psilab reads up to {FORMAT_VERSION}. Upgrade psilab."
        )
    return content
