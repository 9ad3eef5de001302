from stillhere.flows.commands.options import DEFAULT_CONFIG, AsOfOption, ConfigOption
from stillhere.flows.prefect_server import launch


def run(as_of: AsOfOption = None, config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Ingest, validate, score every running course, and publish."""
    from stillhere.flows.config import load_settings
    from stillhere.flows.dates import as_of_or_yesterday

    # A mistake in the settings is told at once, before Prefect takes its time to start.
    settings = load_settings(config)
    as_of = as_of_or_yesterday(settings, as_of)
    launch.launch(settings.prefect_dir)

    from stillhere.flows.nightly import nightly
    from stillhere.flows.summary import summarise

    summarise(settings, lambda: nightly(config.absolute(), as_of))
