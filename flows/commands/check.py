import json

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, AsOfOption, ConfigOption, JsonOption
from stillhere.tasks.base.errors import DataError


def check(
    as_of: AsOfOption = None, as_json: JsonOption = False, config: ConfigOption = DEFAULT_CONFIG
) -> None:
    """Test the settings and sources, and show how many students match. Changes nothing."""
    from stillhere.flows.check import rehearse, show
    from stillhere.flows.config import load_settings
    from stillhere.flows.dates import as_of_or_yesterday

    settings = load_settings(config)
    result = rehearse(settings, as_of_or_yesterday(settings, as_of))
    if as_json:
        typer.echo(json.dumps(result.as_json(), indent=2, default=str))
    else:
        show(result)
    if result.fault:
        raise DataError(result.fault)
