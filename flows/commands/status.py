import json

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption, JsonOption
from stillhere.tasks.errors import StillhereError


def status(as_json: JsonOption = False, config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Show the last runs, freshness and open problems. Exits 1 if someone should look."""
    from stillhere.flows.status import gather, show
    from stillhere.tasks.settings import load_settings

    found = gather(load_settings(config))
    if as_json:
        typer.echo(json.dumps(found, indent=2, default=str))
    else:
        show(found)
    if not found["ok"]:
        raise StillhereError(" ".join(found["faults"]))
