"""`bounds/sources.toml`: which document each file of a study speaks of, and in what order."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, TypeVar

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.files import read_text

Part = TypeVar("Part")


@dataclass(frozen=True)
class Source:
    """One document under review. `claims`, `experiments` and `figures` hold names or patterns."""

    title: str = ""
    description: str = ""
    claims: list[str] = field(default_factory=list)
    experiments: list[str] = field(default_factory=list)
    figures: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Outline:
    title: str = "Paper checks"
    introduction: str = ""
    sources: list[Source] = field(default_factory=list)

    def arrange(
        self, kind: Literal["claims", "experiments", "figures"], names: Iterable[str]
    ) -> list[list[str]]:
        """Return each source's names in the listed order, and lastly those that no source lists."""
        remaining, groups = list(names), []
        for source in self.sources:
            listed = [
                name for pattern in getattr(source, kind) for name in remaining if fnmatchcase(name, pattern)
            ]
            groups.append(list(dict.fromkeys(listed)))
            remaining = [name for name in remaining if name not in listed]
        return [*groups, remaining]


def read_outline(root: Path) -> Outline:
    path = root / "bounds" / "sources.toml"
    if not path.exists():
        return Outline()
    location = Location("bounds/sources.toml")
    try:
        content = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise LemmacheckError(f"{error}.", location) from None
    sources = content.pop("sources", [])
    if not isinstance(sources, list) or not all(isinstance(source, dict) for source in sources):
        raise LemmacheckError("Begin each source with the line `[[sources]]`.", location)
    heading = _build(Outline, content, location)
    return Outline(heading.title, heading.introduction, [_build(Source, item, location) for item in sources])


def _build(kind: type[Part], content: dict[str, Any], location: Location) -> Part:
    types = {item.name: item.type for item in fields(kind)}  # type: ignore[arg-type]
    for key, value in content.items():
        if key not in types:
            raise LemmacheckError(f"`{key}` is not a key here. The keys are: {', '.join(types)}.", location)
        if types[key] is str and not isinstance(value, str):
            raise LemmacheckError(f"`{key}` must be text in quotes.", location)
        if types[key] is not str and not (isinstance(value, list) and all(isinstance(x, str) for x in value)):
            raise LemmacheckError(f'`{key}` must be a list of texts, such as ["a", "b"].', location)
    return kind(**content)
