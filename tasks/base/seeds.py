"""Random seeds and digests that are the same on every machine and in every run."""

import hashlib
from collections.abc import Iterable


def seed_for(*parts: object) -> int:
    """A 32-bit seed that depends only on the parts, such as a course and a date."""
    return draws(parts[-1:] or [""], *parts[:-1])[0]


def draws(names: Iterable[object], *parts: object) -> list[int]:
    """A random number for each name, to settle ties without favouring low ids."""
    start, hashed = "".join(f"{part!s}\x1f" for part in parts), hashlib.sha256
    return [int.from_bytes(hashed(f"{start}{name!s}".encode()).digest()[:4]) for name in names]


def digest_of(*parts: object) -> str:
    """A short text that changes whenever any of the parts does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def sha256(text: str) -> str:
    """What stands for an id, a login or a secret in a store. It is SQL's sha256 too."""
    return hashlib.sha256(text.encode()).hexdigest()
