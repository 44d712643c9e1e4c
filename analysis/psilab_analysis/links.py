"""Names links in words. The plan writes runs.csv with them, and the report reads older folders with them."""

from collections.abc import Callable, Sequence

from psilab_records import units
from psilab_records.links import Link
from psilab_records.runs import RunSpec, ServerLinks

_MOST_NAMED = 4


def listed(names: Sequence[str], most: int = 8) -> str:
    """Among others, a name such as `1 Mbit/s, 40 ms` stands in quotation marks."""
    if len(names) > 1:
        names = [f"“{name}”" if ", " in name.partition("(")[0] else name for name in names]
    return units.listed(names, most)


def own_links(spec: RunSpec) -> ServerLinks | None:
    """None where every party is on the experiment's link."""
    return None if spec.timing.distinct_links == [spec.timing.link] else spec.timing.links


def impairments(link: Link) -> dict[str, float | str | bool]:
    """What sets a link apart from others of its rate and round trip."""
    values = {
        key: getattr(link, key) for key in ("jitter", "loss", "tcp", "congestion", "headers", "mtu", "duplex")
    }
    return {key: value for key, value in values.items() if value != getattr(Link(), key)}


def name(links: ServerLinks, name_of: Callable[[Link], str]) -> str:
    """The servers' links, then those that differ: `wan-100 + wan-10 (leader and client: lan)`."""
    names = list(dict.fromkeys(name_of(group.link) for group in links.servers))
    differing: dict[str, list[str]] = {}
    for role, link in links.others.items():
        if [name_of(link)] != names:
            differing.setdefault(name_of(link), []).append(role)
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} more"]
    others = "; ".join(f"{' and '.join(roles)}: {name}" for name, roles in differing.items())
    return " + ".join(names) + (f" ({others})" if others else "")


def of_the_servers(name: str) -> str:
    """The first part of what `name` gives."""
    return name.partition(" (leader")[0].partition(" (client")[0]


def describe(link: Link) -> str:
    """Such as `100 Mbit/s, 80 ms`."""
    up, down = (units.rate(rate) if rate else "unshaped" for rate in (link.up, link.down))
    words = [up if up == down else f"{up} up {down} down", _time(link.rtt)]
    for key, value in impairments(link).items():
        shown = {"jitter": _time(link.jitter), "headers": "counted"}.get(key, value)
        words.append(f"{key} {shown}")
    return ", ".join(words)


def _time(seconds: float) -> str:
    return units.scaled(seconds, units.SECONDS, trim=True)
