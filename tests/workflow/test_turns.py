"""A trace for a replay or a model is recorded with one party computing at a time."""

from itertools import pairwise

import pytest

from psilab import machine
from psilab.execute.retakes import Retaker

from .in_process import run_here


@pytest.mark.parametrize("more", ["threads: 1", "threads: 2", "servers: 2"])
def test_parties_that_could_compute_at_once_take_turns(bench, monkeypatch, more):
    recorded, best = [], Retaker.best

    def recording(*arguments):
        observed, computed = best(*arguments)
        recorded.append(computed.traces)
        return observed, computed

    monkeypatch.setattr(Retaker, "best", recording)
    if more == "threads: 2" and machine.cores() < 2:
        pytest.skip("two threads need two cores")
    # In dh, each party raises its own items before it needs a message.
    settings = f"protocol: dh, fidelity: modelled, queries: 2, sets: {{large: 20000, small: 10000}}, {more}"
    assert run_here(bench.write(f"experiments: {{turns: {{{settings}}}}}")).status == "ok"
    assert recorded
    for traces in recorded:
        events = [event for trace in traces.values() for event in trace.events if event.kind == "compute"]
        events.sort(key=lambda event: event.start)
        assert all(one.start + one.seconds <= later.start + 1e-6 for one, later in pairwise(events))
