"""Reading the settings file, and putting each mistake in it into one sentence."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.findings import name_some
from stillhere.tasks.base.questions import BLANK
from stillhere.tasks.settings.pasting import dotted, leaves
from stillhere.tasks.settings.whole import Settings

MAX_BYTES = 2_000_000


def read_settings(path: Path, kinds: Mapping[str, str]) -> Settings:
    """`kinds` gives the class of each kind of source, as ``module:Class``."""
    table = _parse(path)
    if blanks := [dotted(keys) for keys, value in leaves(table) if value == BLANK]:
        raise SettingsError(f'{path}: replace the "{BLANK}" of {name_some(blanks)} with a value.')
    try:
        return Settings.model_validate(
            table, context={"root": path.absolute().parent, "kinds": kinds}
        )
    except ValidationError as error:
        raise SettingsError(_sentence(path, error)) from None


def _parse(path: Path) -> dict:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SettingsError(
                f"{path} is over 2 MB, so it is not a settings file; check --config."
            )
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise SettingsError(
            f"There is no {path}; write one with `stillhere init`, or name yours with --config."
        ) from None
    except OSError as error:
        raise SettingsError(f"{path} cannot be read ({error.strerror}); check --config.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8 text; save it again as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(_syntax_sentence(path, text, str(error))) from None


def _syntax_sentence(path: Path, text: str, fault: str) -> str:
    # The line itself is not shown, because someone may have typed a password into it.
    place = re.search(r"at line (\d+)", fault)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    key = re.match(r"\s*(\w+)\s*=", line)
    if fault.startswith(("Cannot overwrite", "Cannot declare", "Cannot mutate", "Cannot redefine")):
        remedy = "that key or [table] is further up too, so join the two"
    elif key and key[1] in ("start", "end", "breaks"):
        remedy = f"{key[1]} needs real dates, written like 2022-02-17"
    elif "\\" in line:
        remedy = "write paths with / or in 'single quotes'"
    else:
        remedy = 'write each line as key = value, with text in straight "quotes"'
    return f"{path} is not valid TOML: {fault}; {remedy}."


def _sentence(path: Path, error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(part for part in first["loc"] if isinstance(part, str))
    if first["type"] == "missing" and isinstance(first["loc"][-1], str):
        return f"{path}: {place} is missing; add it."
    fault = first["msg"].removeprefix("Value error, ")
    if first["type"] != "value_error":
        fault = fault[0].lower() + fault[1:]
    where = f"{path}, {place}" if place else str(path)
    return f"{where}: {fault}{'' if fault.endswith(('?', '.')) else '.'}"
