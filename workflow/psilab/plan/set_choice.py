"""Which sets a point uses: its files, read once each, and recipes for the synthetic ones."""

import glob
import re
from dataclasses import dataclass, fields
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any

from psilab import machine
from psilab.errors import Problems
from psilab.files import content_id
from psilab.sets import storage
from psilab.sets.reader import FileSet, FileSpec, read_set
from psilab.sets.text import BadFile
from psilab.study import paths
from psilab.study.expand import Experiment
from psilab.study.quantities import show_bytes
from psilab.study.settings import BAD, Layer, line_of, value_of

MOST_QUERIES = 10_000
# Raise this whenever the same recipe would give other items.
_GENERATOR_VERSION = 1
# Verifying holds a set as stored, and again as sorted keys.
_BYTES_A_NUMBER = 24
_BYTES_A_TEXT = 160

Source = int | FileSet


def size_of(source: Source) -> int:
    return source if isinstance(source, int) else source.size


@dataclass
class Choice:
    large: Source
    small: list[Source]  # One a query.
    shared: int  # How many items of each synthetic small set are in the large one.
    seed: int

    @property
    def synthetic(self) -> bool:
        return isinstance(self.large, int) and isinstance(self.small[0], int)


class SetChooser:
    def __init__(self, base: Path, problems: Problems) -> None:
        self.base = base
        self._problems = problems
        self._read: dict[FileSpec, FileSet | BadFile] = {}
        self.sets: dict[str, FileSet | dict[str, Any]] = {}

    def choose(self, point: Layer, experiment: Experiment) -> Choice | None:
        large, small = (self._sources(point, f"sets.{role}", experiment) for role in ("large", "small"))
        queries, overlap, seed = (value_of(point, key) for key in ("queries", "sets.overlap", "seed"))
        if not large or not small or BAD in (queries, overlap, seed):
            return None
        if len(large) > 1:
            message = f"names {len(large)} files, but the large party has one set. Join them, or name one"
            self._complain(point, "sets.large.file", message)
            return None
        if len(small) > 1 and queries != len(small) and "queries" in point and not point["queries"].inherited:
            self._complain(
                point, "queries", f"is {queries}, but sets.small has {len(small)} files. Leave it out"
            )
            return None
        if queries > MOST_QUERIES:
            self._complain(point, "queries", f"{queries:,} is over the limit of {MOST_QUERIES:,}")
            return None
        choice = Choice(large[0], small if len(small) > 1 else small * queries, 0, seed)
        if isinstance(small[0], int):
            wanted = int((Decimal(str(overlap)) * small[0]).to_integral_value(ROUND_HALF_UP))
            choice.shared = min(wanted, size_of(choice.large))
            if choice.shared < wanted:
                experiment.note(
                    "Where the large set is too small for the overlap, all of its items are shared."
                )
        elif isinstance(choice.large, int):
            experiment.note("The large set is synthetic, so it shares no item with the small set's file.")
        elif value_of(point, "sets.large.fold_case") != value_of(point, "sets.small.fold_case"):
            experiment.note("Only one set has fold_case, so the other's items match only in lower case.")
        return choice if self._fits_memory(point, choice) else None

    def fits_width(self, point: Layer, choice: Choice, item_bits: int, fallback: int) -> bool:
        sizes = [size_of(choice.large), *map(size_of, choice.small)]
        distinct = sizes[0] + sizes[1] - choice.shared if choice.synthetic else max(sizes)
        if distinct > 2**item_bits:
            self._problems.add(
                line_of(point, "sets.item_bits", line_of(point, "sets", fallback)),
                "sets.item_bits",
                f"{item_bits} bits hold {2**item_bits:,} distinct items, but the sets need {distinct:,}. "
                f"Raise it to at least {(distinct - 1).bit_length()}",
            )
        return bool(distinct <= 2**item_bits)

    def register(self, choice: Choice, item_bits: int) -> dict[str, Any]:
        """Adds the sets to those that the study needs, and gives their ids."""
        common: dict[str, Any] = {
            "generator": _GENERATOR_VERSION,
            "seed": choice.seed,
            "item_bits": item_bits if choice.synthetic else storage.TEXT,
        }
        large = self._add(choice.large, common)
        common |= {"large_size": size_of(choice.large), "shared": choice.shared}
        if isinstance(choice.large, FileSet):
            common["large_set"] = large
        small = [self._add(source, common | {"query": query}) for query, source in enumerate(choice.small, 1)]
        return {"large": large, "small": small}

    def _add(self, source: Source, recipe: dict[str, Any]) -> str:
        if isinstance(source, FileSet):
            self.sets[source.id] = source
            return source.id
        recipe = recipe | {"size": source}
        set_id = content_id("s", recipe)
        self.sets[set_id] = recipe
        return set_id

    def _complain(self, point: Layer, key: str, message: str) -> None:
        self._problems.add(line_of(point, key, line_of(point, key.rpartition(".")[0], 1)), key, message)

    def _fits_memory(self, point: Layer, choice: Choice) -> bool:
        most = machine.memory_bytes() // (_BYTES_A_NUMBER if choice.synthetic else _BYTES_A_TEXT)
        for key, source in (("sets.large", choice.large), ("sets.small", choice.small[0])):
            if (size := size_of(source)) > most:
                memory = show_bytes(machine.memory_bytes())
                message = f"{size:,} is over the limit of {most:,} items for {memory} of memory"
                self._complain(point, key, message)
                return False
        return True

    def _sources(self, point: Layer, key: str, experiment: Experiment) -> list[Source]:
        """Empty where there is a problem."""
        given = {name[len(key) + 1 :]: one.value for name, one in point.items() if name.startswith(f"{key}.")}
        if any(value is BAD for value in given.values()):
            return []
        if key in point:
            for name in given:
                if not point[f"{key}.{name}"].inherited:
                    self._complain(point, f"{key}.{name}", f"applies to a file, but {key} is a count")
            return [] if point[key].value is BAD else [point[key].value]
        if "file" not in given:
            if not any(one.value is BAD and name.startswith("set") for name, one in point.items()):
                line = line_of(point, key, line_of(point, "sets", experiment.line))
                self._problems.add(line, key, f"{experiment.name} needs this set: a count, or {{file: PATH}}")
            return []
        options = {field.name: given[field.name] for field in fields(FileSpec) if field.name in given}
        named = [self._paths(point, f"{key}.file", name) for name in given["file"]]
        found = [self._file(point, key, FileSpec(path, **options)) for group in named for path in group]
        sets = [one for one in found if one]
        for note in (note for one in sets for note in one.notes):
            experiment.note(note)
        return list(sets) if all(named) and all(found) else []

    def _paths(self, point: Layer, key: str, name: str) -> list[Path]:
        path = Path(paths.anchored(name, self.base))
        if path.exists():
            return [path]
        if glob.escape(name) != name and (matches := glob.glob(str(path), recursive=True)):  # noqa: PTH207
            return [Path(match) for match in sorted(matches, key=_natural) if not Path(match).is_dir()]
        self._complain(point, key, paths.missing(name, path))
        return []

    def _file(self, point: Layer, key: str, spec: FileSpec) -> FileSet | None:
        if spec not in self._read:
            try:
                self._read[spec] = read_set(spec)
            except BadFile as problem:
                self._read[spec] = problem
        found = self._read[spec]
        if isinstance(found, FileSet):
            return found
        place = f"{spec.path}:{found.line}" if found.line else spec.path
        self._complain(point, f"{key}.{found.key}", f"{place}: {found}")
        return None


def _natural(name: str) -> list[str | int]:
    """So that query-2 comes before query-10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name))]
