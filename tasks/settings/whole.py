"""The settings as a whole."""

import hashlib
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    PrivateAttr,
    SerializeAsAny,
    ValidationInfo,
    model_validator,
)

from stillhere.tasks.settings.calendar import Calendar
from stillhere.tasks.settings.engagement import EngagementSettings, GridSettings
from stillhere.tasks.settings.ingest import (
    ActivitySettings,
    AuditSettings,
    ValidationSettings,
    WarehouseSettings,
)
from stillhere.tasks.settings.matching import MatchingSettings
from stillhere.tasks.settings.messages import MessageSettings
from stillhere.tasks.settings.outreach import WEB, OutreachSettings
from stillhere.tasks.settings.report import ReportSettings
from stillhere.tasks.settings.risk import RiskSettings
from stillhere.tasks.settings.schedule import DaskSettings, ScheduleSettings
from stillhere.tasks.settings.section import Section, Zone, suggestion
from stillhere.tasks.settings.source import Source
from stillhere.tasks.settings.storage import PublishSettings, RetentionSettings
from stillhere.tasks.settings.web import MailSettings, WebSettings


def _source_of_its_kind(table: Any, info: ValidationInfo) -> Source:
    if not isinstance(table, dict):
        raise ValueError("a source is a table; begin it with [sources.NAME]")
    kind = str(table.get("kind", "")).strip().lower()
    kinds = (info.context or {})["kinds"]
    if kind not in kinds:
        fault = f"{kind} is not a kind of source" if kind else "kind is missing"
        raise ValueError(f"{fault}; {suggestion(kind, list(kinds))}")
    try:
        source = resolve_name(kinds[kind])
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(
            f"{kind} is read by {kinds[kind]}, which cannot be loaded ({error}); reinstall it"
        ) from None
    context = {
        **(info.context or {}),
        "audited": (info.data or {}).get("audit", AuditSettings()).attributes,
    }
    return source.model_validate(table | {"kind": kind}, context=context)


_UNSAID = Calendar()
AnySource = Annotated[SerializeAsAny[Source], BeforeValidator(_source_of_its_kind)]


class Settings(Section):
    timezone: Zone = Field(
        "UTC",
        description="The university's time zone, which decides the day of each click. "
        "Most sources need it.",
    )
    results_lag_days: int = Field(
        21,
        ge=0,
        le=365,
        description="How many days after a course ends its undated results count as known.",
    )
    # Before the sources, whose columns may name its attributes.
    audit: AuditSettings = AuditSettings()
    sources: dict[str, AnySource] = Field(description="Where the data come from.")
    terms: dict[str, Calendar] = Field({}, description="The calendar of every course in a term.")
    courses: dict[str, Calendar] = Field(
        {},
        description="One course's calendar. After it come the registrar's dates, its term's, and "
        "the platform's.",
    )
    matching: MatchingSettings = MatchingSettings()
    activity: ActivitySettings = ActivitySettings()
    validation: ValidationSettings = ValidationSettings()
    engagement: EngagementSettings = EngagementSettings()
    grid: GridSettings = GridSettings()
    risk: RiskSettings = RiskSettings()
    outreach: OutreachSettings = OutreachSettings()
    report: ReportSettings = ReportSettings()
    web: WebSettings = WebSettings()
    mail: MailSettings = MailSettings()
    messages: MessageSettings = MessageSettings()
    publish: PublishSettings = PublishSettings()
    retention: RetentionSettings = RetentionSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    dask: DaskSettings = DaskSettings()
    warehouse: WarehouseSettings = WarehouseSettings()

    _root: Path = PrivateAttr(Path())
    _contact_sources: dict[str, Source] = PrivateAttr({})

    @model_validator(mode="after")
    def _complete(self, info: ValidationInfo) -> Self:
        self._root = (info.context or {}).get("root", self._root)
        named = [name for name, source in self.sources.items() if source.has_contacts]
        self._contact_sources = {name: self.sources.pop(name) for name in named}
        if WEB in named:
            raise ValueError(f"[sources.{WEB}] is the web server's own; give yours another name")
        folder = self.outreach.contacts
        if folder and folder not in [dict(each)["path"] for each in self._contact_sources.values()]:
            if "contacts" in named:
                raise ValueError("[outreach] contacts is short for [sources.contacts]; rename that")
            table = {"kind": "contacts", "path": folder, "date_order": self.outreach.date_order}
            self._contact_sources["contacts"] = _source_of_its_kind(table, info)
        for name in [name for name, own in self.courses.items() if own.optional is not None]:
            raise ValueError(f"[courses.{name}] cannot be optional; set that under its term")
        if self.has_awards and not self.has_registrar:
            raise ValueError(
                'awards need the registrar\'s records; add a kind = "registrar" source'
            )
        if not self.sources:
            raise ValueError("there is no source of students; add a [sources.NAME] table")
        if "timezone" not in self.model_fields_set and any(
            source.needs_timezone for source in self.sources.values()
        ):
            raise ValueError(
                'timezone is missing; put a line like timezone = "Pacific/Auckland" at the top'
            )
        self._require_for_students()
        return self

    def _require_for_students(self) -> None:
        directory = {"directory under [report]": self.report.directory}
        mail = {"url_env under [mail]": self.mail.url_env, "url under [web]": self.web.url}
        needs: list[tuple[str, object, dict[str, object]]] = [
            ("send under [messages]", self.messages.send, {**mail, **directory}),
            ("students under [web]", self.web.students and self.web.issuer, {**directory}),
        ]
        for setting, is_on, values in needs:
            if is_on and (missing := [key for key, value in values.items() if not value]):
                raise ValueError(f"{setting} needs {' and '.join(missing)}; add that")

    @property
    def whom_to_ask(self) -> str | None:
        return self.messages.ask or self.mail.sender

    @property
    def root(self) -> Path:
        """The folder of the settings file."""
        return self._root

    @property
    def contact_sources(self) -> dict[str, Source]:
        """They are kept out of `sources`, since they are read later and change no score."""
        return self._contact_sources

    @property
    def web_store(self) -> Path:
        return self.root / "web" / "store.sqlite"

    @property
    def warehouse_dir(self) -> Path:
        return self.root / "warehouse"

    @property
    def warehouse_file(self) -> Path:
        return self.warehouse_dir / "stillhere.duckdb"

    @property
    def published_dir(self) -> Path:
        return self.root / "published"

    @property
    def reports_dir(self) -> Path:
        return self.root / "reports"

    @property
    def backups_dir(self) -> Path:
        return self.root / "backups"

    @property
    def requests_dir(self) -> Path:
        return self.root / "requests"

    @property
    def runs_dir(self) -> Path:
        return self.root / "runs"

    @property
    def prefect_dir(self) -> Path:
        return self.root / "prefect"

    @property
    def has_registrar(self) -> bool:
        return any(source.registrar for source in self.sources.values())

    @property
    def has_platform(self) -> bool:
        """Whether any source shows what students do."""
        return any(each.has_activity and not each.registrar for each in self.sources.values())

    @property
    def has_awards(self) -> bool:
        return any(source.has_awards for source in self.sources.values())

    @property
    def student_id_field(self) -> str:
        """The field of a platform's accounts that gives the ids under which students are known."""
        return self.matching.user_field if self.has_registrar else "id"

    @property
    def platform(self) -> str:
        """What messages call the place where the students work."""
        names = {source.platform for source in self.sources.values() if source.platform}
        return names.pop() if len(names) == 1 else "the learning platform"

    @property
    def signals(self) -> dict[str, str]:
        """Each source whose activity adds to the learning platform's, with what it shows."""
        stated = {name: getattr(source, "signal", "lms") for name, source in self.sources.items()}
        return {name: signal for name, signal in stated.items() if signal != "lms"}

    def own_calendar(self, course_id: str) -> Calendar:
        return self._calendars[0].get(course_id.upper(), _UNSAID)

    def term_calendar(self, term: str | None) -> Calendar:
        return self._calendars[1].get((term or "").upper(), _UNSAID)

    def declared_calendar(self, course_id: str, term: str | None = None) -> Calendar:
        """A course's calendar as far as the settings give it: its own keys, then its term's."""
        term = term or self.matching.module_and_term(course_id)[1]
        return self.own_calendar(course_id).over(self.term_calendar(term))

    def digest(self, *keys: str) -> str:
        """A digest of some top-level keys, or of all. Moving the whole folder does not alter it."""
        text = self.model_dump_json(include=set(keys) or None).replace(f'"{self.root}/', '"')
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    @cached_property
    def _calendars(self) -> list[dict[str, Calendar]]:
        return [
            {name.upper(): calendar for name, calendar in table.items()}
            for table in (self.courses, self.terms)
        ]
