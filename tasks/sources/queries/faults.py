"""What may be said of a failed query. An engine's own message can quote a row or a password."""

import re


def culprit(error: BaseException, query: str) -> str:
    """The word of the query that an error names, as the end of a sentence, or nothing."""
    words = set(re.findall(r"\w+", query.lower()))
    first_line = str(error).partition("\n")[0]
    named = re.findall(r"""(?:["'`]|: |name |column |relation )(?:\w+\.)*(\w+)""", first_line)
    return next((f" at {word}" for word in named if word.lower() in words), "")
