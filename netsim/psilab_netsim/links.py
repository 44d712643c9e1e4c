"""A party's link, and what two links add up to."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

# Where a calculation needs a rate for a link that has none: more than a core can copy.
UNSHAPED_BYTES_PER_SECOND = 25e9


@dataclass(frozen=True)
class Link:
    """One party's connection to the network, which all of its flows share.

    Rates are bits of TCP payload a second, and None is unshaped. A pair of parties has the mean of their
    `rtt`, `jitter` and `loss`.
    """

    up: float | None = None
    down: float | None = None
    rtt: float = 0.0
    jitter: float = 0.0
    loss: float = 0.0
    tcp: str = "warm"

    def __post_init__(self) -> None:
        for name, rate in (("up", self.up), ("down", self.down)):
            if rate is not None and not 0 < rate < math.inf:
                raise ValueError(f"{name} is {rate}. Give a rate above 0 bit/s, or None for no shaping.")
        for name, seconds in (("rtt", self.rtt), ("jitter", self.jitter)):
            if not 0 <= seconds < math.inf:
                raise ValueError(f"{name} is {seconds}. Give 0 seconds or more.")
        if not 0 <= self.loss < 1:
            raise ValueError(f"loss is {self.loss}. Give a share that is at least 0 and below 1.")
        if self.tcp not in ("warm", "cold"):
            raise ValueError(f"tcp is {self.tcp!r}. Give 'warm' or 'cold'.")

    @property
    def shaped(self) -> bool:
        return any((self.up, self.down, self.rtt, self.jitter, self.loss))

    @property
    def steady(self) -> bool:
        """Whether TCP's window and timers play no part, so that a connection's past does not matter."""
        return self.tcp == "warm" and not self.loss

    def slowed(self, time_scale: float) -> "Link":
        """The same link under a clock that runs `time_scale` times slower."""
        return replace(
            self,
            up=self.up and self.up / time_scale,
            down=self.down and self.down / time_scale,
            rtt=self.rtt * time_scale,
            jitter=self.jitter * time_scale,
        )


Links = Mapping[str, Link]


@dataclass(frozen=True)
class Route:
    """The way from one party to another."""

    bytes_per_second: float
    rtt: float
    jitter: float
    loss: float

    @classmethod
    def between(cls, sender: Link, receiver: Link) -> "Route":
        return cls(
            min(bytes_per_second(sender.up), bytes_per_second(receiver.down)),
            (sender.rtt + receiver.rtt) / 2,
            (sender.jitter + receiver.jitter) / 2,
            (sender.loss + receiver.loss) / 2,
        )


def bytes_per_second(rate: float | None) -> float:
    return math.inf if rate is None else rate / 8


def require_links(links: Links, parties: Iterable[str]) -> dict[str, Link]:
    """The links of just these parties."""
    try:
        found = {party: links[party] for party in parties}
    except KeyError as missing:
        raise ValueError(f"{missing} has no link. There are links for {sorted(links)}.") from None
    if not found:
        raise ValueError("There are no parties. Give at least one.")
    return found
