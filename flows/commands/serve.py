from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption


def serve(config: ConfigOption = DEFAULT_CONFIG) -> None:
    """Run the nightly flow on its schedule under Prefect, until stopped."""
    from stillhere.flows.serve import serve_flows

    serve_flows(config.absolute())
