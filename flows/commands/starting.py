"""The commands that start a project."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from stillhere.flows.commands.options import DEFAULT_CONFIG, AsOfOption, ConfigOption, JsonOption
from stillhere.tasks.base.errors import SettingsError

FolderArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="DIR", help="A new or empty folder, or an earlier demo.", show_default="demo"
    ),
]
WrittenConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="The settings file to write, as another way to name DIR.",
        show_default=f"DIR/{DEFAULT_CONFIG}",
    ),
]


def demo(folder: FolderArgument = None, config: WrittenConfigOption = None) -> None:
    """Simulate a university in DIR, and run the pipeline on it."""
    folder = folder or (config.parent if config else Path("demo"))
    if config and config.resolve() != (folder / DEFAULT_CONFIG).resolve():
        raise typer.BadParameter(
            f"the demo writes its settings to {folder / DEFAULT_CONFIG}; leave --config out.",
            param_hint="--config",
        )

    from stillhere.flows.demo import demo

    demo(folder)


_PLATFORMS = (
    "moodle (exported tables), moodle-db, moodle-logs, canvas, brightspace, blackboard, sakai, "
    "xapi or other"
)
_USUAL = "moodle"
_SYSTEMS = "banner, peoplesoft, jade, other or none"
_RESULTS, _UNKNOWN = "results", "unknown"


def _share(typed: str) -> float | None:
    """From 85%, 85 or 0.85."""
    if (text := typed.strip().lower()) in (_RESULTS, _UNKNOWN):
        return None
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        number = 0
    share = round(number / 100 if text.endswith("%") or number > 1 else number, 6)
    if not 0 < share < 1:
        raise SettingsError(
            f"{typed} is not a pass rate; give a share between 0% and 100%, such as 85%, or else "
            f"{_RESULTS} or {_UNKNOWN}."
        )
    return share


def _own_zone() -> str:
    import tzlocal

    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError, OSError):
        return "UTC"


def init(
    config: ConfigOption = DEFAULT_CONFIG,
    platform: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"The learning platform: {_PLATFORMS}. Without it, a terminal asks, and a script "
            f"gets {_USUAL}.",
        ),
    ] = None,
    registrar: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"The registrar's system: {_SYSTEMS}. Without it, a terminal asks, and a script "
            "gets other.",
        ),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(
            metavar="ZONE",
            help="The university's time zone. Without it, a terminal asks, and a script gets "
            "this machine's.",
        ),
    ] = None,
    pass_rate: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE",
            help=f"The share of a class that usually passes, such as 85%, or {_RESULTS} if you "
            "will load a past term's. With neither, the report shows places in the class and no "
            "chances. Without it, a terminal asks.",
        ),
    ] = None,
) -> None:
    """Write a commented settings file for your learning platform and registrar."""
    from stillhere.tasks.base.files import keep_files_private
    from stillhere.tasks.settings.section import suggestion, zone_names
    from stillhere.tasks.settings.template import NONE, OTHER, PLATFORMS, choice, template
    from stillhere.tasks.sources.registrar.systems import SYSTEMS

    def answer(given: str | None, question: str, usual: str) -> str:
        asks = given is None and sys.stdin.isatty() and not config.exists()
        return typer.prompt(question, usual) if asks else given or usual

    platform = answer(platform, f"Which learning platform? {_PLATFORMS}", _USUAL)
    platform = choice(platform, PLATFORMS, "a platform")
    registrar = answer(registrar, f"Which system has the registrar's records? {_SYSTEMS}", OTHER)
    systems = [*sorted(SYSTEMS.keys() - {"registrar"}), OTHER, NONE]
    registrar = choice(registrar, systems, "a registrar's system")
    typed = answer(timezone, "Which time zone is the university in?", _own_zone())
    if not (zone := zone_names().get(typed.strip().lower())):
        hint = suggestion(typed, sorted(zone_names().values()), 3)
        raise SettingsError(f"{typed} is not a time zone; {hint}")
    question, usual = "What share of a class usually passes? Such as 85%", _UNKNOWN
    if registrar != NONE:
        question, usual = f"{question}, or {_RESULTS} if you will load a past term's", _RESULTS
    share = _share(answer(pass_rate, question, usual))
    text = template(platform, registrar, zone, share)
    keep_files_private()
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        with config.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise SettingsError(
            f"{config} already exists; edit it, or name another with --config."
        ) from None
    except OSError as error:
        raise SettingsError(
            f"{config} cannot be written ({error.strerror}); check --config."
        ) from None
    typer.echo(
        f"Wrote {config} for --platform {platform} --registrar {registrar} --timezone {zone}. "
        "Correct the zone if it is not the university's, put the exports where the file says, and "
        "do `stillhere check`."
    )
    if share is None:
        typer.echo(
            "Include a past term's results, or set pass_rate under [risk]. Until then, the report "
            "shows each student's place in the class, and no chance of not passing."
        )


def check(
    as_of: AsOfOption = None,
    with_rows: Annotated[
        bool, typer.Option("--rows", help="Also count the rows stored, excluded and quarantined.")
    ] = False,
    as_json: JsonOption = False,
    config: ConfigOption = DEFAULT_CONFIG,
) -> None:
    """Show how the sources are understood, and what is left to settle. Changes nothing."""
    from stillhere.flows.check import rehearse
    from stillhere.flows.check_output import last_words, show
    from stillhere.flows.config import load_settings
    from stillhere.flows.dates import as_of_or_yesterday

    settings = load_settings(config)
    result = rehearse(settings, as_of_or_yesterday(settings, as_of))
    if as_json:
        typer.echo(json.dumps(result.as_json(), indent=2, default=str))
    else:
        show(result, config.read_text(encoding="utf-8-sig"), with_rows=with_rows)
    if result.fault:
        typer.echo(result.fault if as_json else last_words(result), err=True)
        raise typer.Exit(result.exit_status)
