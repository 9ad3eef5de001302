"""The names of the months in any language, from the Unicode CLDR through Babel."""

import re
import unicodedata
from functools import cache

from babel import Locale, localedata

_SHORTEST_ABBREVIATION = 3


def words(text: str) -> list[str]:
    """A text's words, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(
        r"[^\W\d_]+", "".join(c for c in letters if unicodedata.category(c)[0] != "M")
    )


def languages() -> list[str]:
    return sorted(name for name in localedata.locale_identifiers() if len(name) == 2)


@cache
def months_in(language: str) -> dict[str, int]:
    """The words that stand for one month alone.

    Servers abbreviate in their own ways (Sep, Sept), so the start of a name is enough.
    """
    meanings: dict[str, set[int]] = {}
    for widths in Locale.parse(language).months.values():
        for month, name in (*widths["wide"].items(), *widths["abbreviated"].items()):
            for word in words(name):
                for length in range(min(_SHORTEST_ABBREVIATION, len(word)), len(word) + 1):
                    meanings.setdefault(word[:length], set()).add(month)
    return {word: months.pop() for word, months in meanings.items() if len(months) == 1}
