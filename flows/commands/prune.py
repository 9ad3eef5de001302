from stillhere.flows.commands.options import DEFAULT_CONFIG, ConfigOption, YesOption


def prune(
    yes: YesOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Delete the students' rows of courses past retention. It first shows what it will delete."""
    from stillhere.flows.prune import prune_courses

    prune_courses(config, yes=yes)
