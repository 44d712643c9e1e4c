"""What this machine has."""

import contextlib
import os
import platform
import re
import resource
from functools import cache
from pathlib import Path

from psilab.errors import InputError, quote
from psilab_records.cgroups import cpu_quota
from psilab_records.manifest import Machine


def cores() -> int:
    """Those that this process may use, and that a CPU quota, as of `docker --cpus`, covers in full."""
    return int(max(1, min(len(os.sched_getaffinity(0)), cpu_quota())))


def retakes() -> int:
    """How often a run whose times were disturbed is timed again."""
    text = os.environ.get("PSILAB_RETAKES") or "2"
    if not re.fullmatch("[0-9]{1,2}", text):
        raise InputError(f"PSILAB_RETAKES is {quote(text)}. Give a number from 0 to 99, or unset it.")
    return int(text)


def memory_bytes() -> int:
    """The least of the machine's memory, its container's limit and this process's limit."""
    address_space, _ = resource.getrlimit(resource.RLIMIT_AS)
    return _total_bytes() if address_space == resource.RLIM_INFINITY else min(_total_bytes(), address_space)


@cache
def _total_bytes() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(limits)


def most_backed_bytes(processes: int) -> int:
    """What each of a run's processes may touch at first, so that a virtual machine's host backs it."""
    return memory_bytes() // (4 * processes)


def name() -> str:
    """A container has a new host name each time, so it may be told its machine's."""
    return os.environ.get("PSILAB_MACHINE") or platform.node()


def describe() -> Machine:
    cpu = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return Machine(
        name=name(),
        cpu=cpu[1] if cpu else platform.machine(),
        cores=cores(),
        memory_bytes=memory_bytes(),
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
    )
