"""A star of routed links: one host a party, a reference host for the probes, and a router between them."""

from __future__ import annotations

import ipaddress
import os
import resource
from typing import TYPE_CHECKING, Any

from .links import Link, Links, Route
from .tcp import SEGMENT_BYTES, Buffers, Tuning, tunings

if TYPE_CHECKING:
    from .hosts import LightHost

# Host n has the odd address of the n-th /31, and the router the even one.
_FIRST_ADDRESS = ipaddress.IPv4Address("10.0.0.2")


class Topology:
    """Lasts as long as the worker: the kernel removes a namespace with its last descriptor."""

    def __init__(self, links: Links, time_scale: float) -> None:
        from .hosts import LightNet  # only a worker may load Mininet

        _, most_descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_descriptors, most_descriptors))
        self._time_scale = time_scale
        self._buffers = Buffers.of(links)
        self._net = LightNet()
        self.router: LightHost = self._net.addHost("router")
        self.reference = self._add_host()
        self.hosts = {party: self._add_host() for party in links}

        tuning = tunings(links)
        probing = {party: _probe_tuning(link) for party, link in links.items()}
        batches = {self.hosts[party]: tuning[party].batch for party in links}
        batches[self.reference] = min(batches.values())
        self.router.set_ipv4({"ip_forward": 1})
        self.router.run("ip", ["-batch", "-"], (line for item in batches.items() for line in _wiring(*item)))
        self._configure(self.reference, {host.address: probing[party] for party, host in self.hosts.items()})
        for party, host in self.hosts.items():
            self._configure(host, {"default": tuning[party], self.reference.address: probing[party]})
            host.set_ipv4(
                {
                    "tcp_slow_start_after_idle": int(tuning[party].cold),
                    # A probe for a lost tail can only be mistaken where nothing is lost.
                    "tcp_early_retrans": 3 if tuning[party].lossy else 0,
                }
            )

    def _add_host(self) -> LightHost:
        number = len(self._net.links)
        gateway = _FIRST_ADDRESS + 2 * number
        host: LightHost = self._net.addHost(f"h{number}", ip=str(gateway + 1), gateway=str(gateway))
        self._net.addLink(host, self.router, port2=number, intfName2=f"to-h{number}")
        return host

    def _configure(self, host: LightHost, routes: dict[str, Tuning]) -> None:
        send, receive = self._buffers.send, self._buffers.receive
        # The kernel counts its own overhead in a buffer, and offers half of one as the window.
        host.set_ipv4(
            {
                "tcp_wmem": f"4096 {send} {send}",
                "tcp_rmem": f"4096 {2 * receive} {2 * receive}",
                # Reno is in every kernel, and goes by round trips, so that it slows down with the clock.
                "tcp_congestion_control": "reno",
                "tcp_no_metrics_save": 1,
                "tcp_timestamps": 1,
                "tcp_sack": 1,
                "tcp_slow_start_after_idle": 0,
                "tcp_early_retrans": 0,
            }
        )
        near, far = _ends(host)
        lines = ["link set lo up", *_addressing(near, host.address, far, host.params["gateway"])]
        for target, tuning in routes.items():
            lines.append(
                f"route add {target} via {host.params['gateway']} quickack 1"
                f" initcwnd {tuning.first_window} initrwnd {receive // SEGMENT_BYTES}"
                f" rto_min {round(1000 * min(tuning.rto_min * self._time_scale, 100))}ms"
            )
        host.run("ip", ["-batch", "-"], lines)


def _probe_tuning(link: Link) -> Tuning:
    """Warm and without loss, whatever the parties' own connections are."""
    faster = None if link.up is None or link.down is None else max(link.up, link.down)
    steady = Link(faster, faster, link.rtt)
    return Tuning.of(Route.between(steady, steady), cold=False)


def _ends(host: LightHost) -> tuple[Any, Any]:
    link = host.defaultIntf().link
    return link.intf1, link.intf2


def _wiring(host: LightHost, batch: int) -> list[str]:
    near, far = _ends(host)
    return [
        f"link add {far.name} address {far.mac} type veth peer name {near.name} address {near.mac}"
        f" gso_max_segs {batch} netns /proc/{os.getpid()}/fd/{host.namespace}",
        *_addressing(far, host.params["gateway"], near, host.address),
    ]


def _addressing(interface: Any, address: str, peer: Any, peer_address: str) -> list[str]:
    # Learnt neighbours share one small table with the whole machine. Permanent ones do not count in it.
    return [
        f"address add {address}/31 dev {interface.name}",
        f"link set {interface.name} up",
        f"neighbour add {peer_address} lladdr {peer.mac} dev {interface.name} nud permanent",
    ]
