"""What psilab says when it cannot use its input."""

import difflib
from collections.abc import Iterable

MOST_SHOWN = 50


class Refusal(Exception):
    """Bad input. The message is complete, and the command ends with status 2."""


class Problems:
    """Gathers the problems of one file, so that all are reported at once."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._found: dict[tuple[int, str], None] = {}

    def __len__(self) -> int:
        return len(self._found)

    def add(self, line: int, key: str, message: str) -> None:
        names_key = not key or message.startswith(f"{key} ")
        self._found[line, message if names_key else f"{shorten(key)}: {message}"] = None

    def refuse_if_any(self) -> None:
        if not self._found:
            return
        found = sorted(self._found, key=lambda problem: problem[0])
        lines = [f"{self.source}:{line}: {message}" for line, message in found[:MOST_SHOWN]]
        if len(found) > MOST_SHOWN:
            lines.append(f"... and {len(found) - MOST_SHOWN} more")
        raise Refusal("\n".join(lines))


def shorten(text: str, width: int = 80) -> str:
    text = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text[: width + 1])
    return text if len(text) <= width else text[: width - 3] + "..."


def quote(value: object) -> str:
    return f"'{shorten(str(value))}'"


def suggest(name: str, known: Iterable[str]) -> str:
    """The nearest valid name, or all of them where none is near."""
    names = {candidate.lower(): candidate for candidate in known}
    if nearest := difflib.get_close_matches(name.lower()[:200], names, n=1):
        return f"Did you mean {quote(names[nearest[0]])}?"
    return f"Choose from: {', '.join(names.values())}." if names else "There is none to choose from."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
