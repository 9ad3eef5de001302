-- One row per run and check, and per source, course or date where the check has one.
-- Key: run_id, as_of, check_name, status, source, course_id, rows, message.
CREATE TABLE published.data_quality (
    run_id VARCHAR NOT NULL, -- The run.
    as_of DATE, -- The date that the check was made for.
    check_name VARCHAR NOT NULL, -- The check. Names that begin with funnel., rows. or events. are counts.
    status VARCHAR NOT NULL, -- passed, info, warning, held, accepted or failed.
    source VARCHAR, -- The source's name in the settings.
    course_id VARCHAR, -- The course.
    rows BIGINT, -- How many rows, students or days it concerns.
    message VARCHAR NOT NULL -- What was found, and what to do about it.
);
