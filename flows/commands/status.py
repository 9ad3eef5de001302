import json

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption, JsonOption
from stillhere.tasks.base.errors import StillhereError


def status(as_json: JsonOption = False, config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Show the last runs, freshness and open problems. Exits 1 if someone should look."""
    from stillhere.flows.config import load_settings
    from stillhere.flows.status import gather, show

    found = gather(load_settings(config))
    if as_json:
        typer.echo(json.dumps(found, indent=2, default=str))
    else:
        show(found)
    if not found["ok"]:
        raise StillhereError(" ".join(found["faults"]))
