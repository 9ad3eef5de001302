"""Random seeds that are the same on every machine and in every run."""

import hashlib


def seed_for(*parts: object) -> int:
    """A 32-bit seed that depends only on the parts, such as a course and a date."""
    digest = hashlib.sha256("\x1f".join(map(str, parts)).encode()).digest()
    return int.from_bytes(digest[:4], "big")
