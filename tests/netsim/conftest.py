import json
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import psilab_netsim as netsim
from psilab_netsim.relay import find_relay


class Story:
    """Builds matching traces, one message or piece of computing at a time."""

    def __init__(self):
        self.traces = defaultdict(lambda: {"events": []})
        self.query = 0

    def add(self, party, kind, peer="", size=0, seconds=0.0, cpu_seconds=0.0):
        event = {"kind": kind, "query": self.query, "step": "step", "peer": peer, "bytes": size, "start": 0.0}
        self.traces[party]["events"].append(event | {"seconds": seconds, "cpu_seconds": cpu_seconds})
        return self

    def compute(self, party, seconds):
        return self.add(party, "compute", seconds=seconds, cpu_seconds=seconds)

    def message(self, sender, receiver, size, **times):
        return self.add(sender, "send", receiver, size, **times).add(
            receiver, "receive", sender, size, **times
        )

    def swap(self, first, second, size):
        """Both send before either receives."""
        self.add(first, "send", second, size).message(second, first, size)
        return self.add(second, "receive", first, size)

    def next_query(self):
        self.query += 1
        return self

    def on(self, link):
        return dict.fromkeys(self.traces, link)


@pytest.fixture
def new_story():
    return Story


@pytest.fixture
def story():
    return Story()


@pytest.fixture
def stage_seconds():
    def measure(traces):
        times = defaultdict(list)
        for trace in traces.values():
            for event in trace["events"]:
                times[event["query"]] += [event["start"], event["start"] + event["seconds"]]
        return [max(times[query]) - min(times[query]) for query in sorted(times)]

    return measure


@pytest.fixture(scope="session")
def namespaces():
    if problem := netsim.namespaces_problem():
        pytest.skip(problem)


@pytest.fixture
def relay_program(namespaces):
    return str(find_relay())


@pytest.fixture
def perform(tmp_path):
    """Has stand-in parties "a" and "b" act a story out, on a link or locally. Returns their traces too."""

    def run(story, link=None):
        program = [sys.executable, "-S", Path(__file__).with_name("stand_in_party.py")]
        commands = {
            party: [
                *program,
                role,
                netsim.Endpoint("a"),
                netsim.TimeScale(),
                json.dumps(story.traces[party]["events"]),
                tmp_path / f"{party}.json",
            ]
            for party, role in (("a", "listen"), ("b", "connect"))
        }
        if link is None:
            execution = netsim.run_local(commands, logs=tmp_path, timeout=60)
        else:
            execution = netsim.emulate(story.on(link), commands, logs=tmp_path, timeout=60)
        return execution, {party: json.loads((tmp_path / f"{party}.json").read_text()) for party in commands}

    return run


@pytest.fixture(params=["run_local", "emulate"])
def launcher(request):
    """The name of each function that starts commands."""
    if request.param == "emulate":
        request.getfixturevalue("namespaces")
    return request.param
