"""The settings as a run keeps them, with nothing that could be a secret or name a person."""

import json
import re
from typing import Any

from stillhere.tasks.base.seeds import digest_of
from stillhere.tasks.settings.whole import Settings

# People type these freely. A query can have a password or a student's id in it.
_WITHHELD = {"query", "ask", "sender", "staff", "client_id", "crm_url", "pieces"}
# An address, a link, or a path outside the project, which can be a person's home.
_OUTSIDE = re.compile(r"@|://|^/|\.\./")


def to_keep(settings: Settings) -> str:
    stated = settings.model_dump(mode="json", exclude_defaults=True)
    for name, source in settings.contact_sources.items():
        stated["sources"][name] = source.model_dump(mode="json", exclude_defaults=True)

    def safe(key: str, value: Any) -> Any:
        if isinstance(value, dict) and key not in _WITHHELD:
            return {safe("", name): safe(name, each) for name, each in value.items()}
        if isinstance(value, list) and key not in _WITHHELD:
            return [safe(key, each) for each in value]
        if isinstance(value, str):
            value = value.removeprefix(f"{settings.root}/")
        is_own = isinstance(value, str) and _OUTSIDE.search(value)
        return f"digest {digest_of(value)}" if key in _WITHHELD or is_own else value

    return json.dumps(safe("", stated), sort_keys=True)
