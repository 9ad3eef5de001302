"""Random seeds and digests that are the same on every machine and in every run."""

import hashlib
from collections.abc import Iterable


def seed_for(*parts: object) -> int:
    """A 32-bit seed that depends only on the parts, such as a course and a date."""
    digest = hashlib.sha256("\x1f".join(map(str, parts)).encode()).digest()
    return int.from_bytes(digest[:4], "big")


def draws(names: Iterable[str], *parts: object) -> list[int]:
    """A random number for each name, to settle ties without favouring low ids."""
    return [seed_for(*parts, name) for name in names]


def digest_of(*parts: object) -> str:
    """A short text that changes whenever any of the parts does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def sha256(text: str) -> str:
    """What stands for an id, a login or a secret in a store. It is SQL's sha256 too."""
    return hashlib.sha256(text.encode()).hexdigest()
