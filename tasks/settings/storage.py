"""[publish] and [retention]: where else the tables go, and how long students' rows are kept."""

from pydantic import Field

from stillhere.tasks.settings.section import Section


class PublishSettings(Section):
    postgres_url_env: str | None = Field(
        None,
        pattern=r"^[A-Za-z_][A-Za-z0-9_]*$",
        description="The name of an environment variable that holds a postgresql:// address. "
        "When set, each run also writes the published tables there.",
    )
    postgres_schema: str = Field(
        "stillhere",
        pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,62}$",
        description="The PostgreSQL schema for the published tables.",
    )
    bucket_url: str | None = Field(
        None,
        pattern=r"^(s3|gs|az|abfss)://[\w.@-]+(/[^?#]*)?$",
        description="A bucket and a prefix, such as s3://analytics/stillhere. When set, each run "
        "also uploads the Parquet there. Credentials come from the environment.",
    )


class RetentionSettings(Section):
    keep_days: int | None = Field(
        None,
        ge=0,
        le=36_500,
        description="Days after a course's end when its students' rows are deleted. Unset, they "
        "are kept for good. Models learn from finished courses, so keep two years or more.",
    )
    notice_days: int = Field(
        14,
        ge=1,
        le=365,
        description="Days of warnings that nightly runs give before they delete a course.",
    )
