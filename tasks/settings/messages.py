"""[messages]: what is written to students, and whether it is sent."""

from typing import Annotated, Literal, Self, get_args

from babel import Locale, UnknownLocaleError
from pydantic import AfterValidator, Field, model_validator

from stillhere.tasks.settings.section import ConfigPath, Section

Kind = Literal["deadline near", "missed work", "never began", "gone quiet", "not yet enrolled"]
# The most pressing first.
KINDS: tuple[Kind, ...] = get_args(Kind)
DEADLINE, MISSED, NEVER_BEGAN, QUIET, NOT_YET_ENROLLED = KINDS
MAIL, CRM = "mail", "crm"


def template_name(kind: str, wording: str | None = None) -> str:
    return f"{kind.replace(' ', '_')}{'.b' if wording == 'b' else ''}.txt"


def language_code(text: str) -> str:
    try:
        return str(Locale.parse(text.strip().replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise ValueError("it is not a language's code; write one like en_GB or fr") from None


class MessageSettings(Section):
    send: bool = Field(
        False,
        description="Let `stillhere send` mail last night's messages to students. It needs [mail], "
        "url under [web], and directory under [report].",
    )
    crm: bool = Field(
        False,
        description="Another system sends each night's ready messages, so count them as sent.",
    )
    kinds: list[Kind] = Field(list(KINDS), description="The kinds of message to write.")
    ask: str | None = Field(
        None,
        min_length=1,
        max_length=300,
        description='Whom a student should ask, such as "Student Success on 555 0100". Unset, it '
        "is the sender under [mail], or else their lecturer.",
    )
    templates: ConfigPath | None = Field(
        None,
        description="A folder of your own wordings, which `stillhere messages --templates` starts.",
    )
    language: Annotated[str, AfterValidator(language_code)] = Field(
        "en_GB", description="The language in which dates are written."
    )
    max_share: float = Field(
        0.5,
        gt=0,
        le=1,
        description="A night that would write to more than this share of a class holds those "
        "messages.",
    )
    holdout_share: float = Field(
        0,
        ge=0,
        le=0.5,
        description="The share of messages kept back at random, to measure whether they help. 0 "
        "runs no trial.",
    )
    trial_name: str = Field(
        "first", min_length=1, description="Change it to start a new trial, as after a rewording."
    )

    @model_validator(mode="after")
    def _has_one_sender(self) -> Self:
        if self.send and self.crm:
            raise ValueError("with both send and crm, students would get each twice; keep one")
        return self

    @property
    def channel(self) -> str | None:
        return MAIL if self.send else CRM if self.crm else None

    @property
    def with_two_wordings(self) -> list[str]:
        folder = self.templates
        return [kind for kind in KINDS if folder and (folder / template_name(kind, "b")).is_file()]
