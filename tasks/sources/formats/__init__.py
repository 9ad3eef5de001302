"""The exports that are known by name. Each is one TOML file, in the folder of its family."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import Field

from stillhere.tasks.settings.section import Section


class Format(Section):
    """A family's subclass adds the keys that its files have."""

    name: str = Field(description="The file's name without its ending, which settings use.")
    title: str = Field(description="What messages call it.")
    documented: list[str] = Field(description="Where its columns and codes are documented.")


F = TypeVar("F", bound=Format)


def load(family: str, model: type[F]) -> dict[str, F]:
    return {
        file.stem: model(name=file.stem, **tomllib.loads(file.read_text(encoding="utf-8")))
        for file in sorted((Path(__file__).parent / family).glob("*.toml"))
    }
