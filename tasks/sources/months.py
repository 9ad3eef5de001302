"""The names of the months in any language, from the Unicode CLDR through Babel."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from babel import Locale, localedata

_SHORTEST_ABBREVIATION = 3


def words(text: str) -> list[str]:
    """A text's words, in lower case and without accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    # The marks that remain are vowels in scripts such as Devanagari.
    return "".join(c if unicodedata.category(c)[0] in "LM" else " " for c in plain).split()


def languages() -> list[str]:
    return sorted(name for name in localedata.locale_identifiers() if len(name) == 2)


@cache
def months_in(language: str) -> dict[str, int]:
    """The words that stand for one month alone.

    Servers abbreviate in their own ways (Sep, Sept), so the start of a name is enough.
    """
    whole, starts = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for widths in Locale.parse(language).months.values():
        for month, name in (*widths["wide"].items(), *widths["abbreviated"].items()):
            for word in words(name):
                whole[word].add(month)
                for length in range(_SHORTEST_ABBREVIATION, len(word)):
                    starts[word[:length]].add(month)
    return {word: months.pop() for word, months in (starts | whole).items() if len(months) == 1}
