-- One row per run. A failed run appears once a later run has published.
-- Key: run_id.
CREATE TABLE published.runs (
    run_id VARCHAR NOT NULL, -- The run. Ids sort by starting time.
    command VARCHAR NOT NULL, -- run, backfill, grid, evaluate and so on.
    as_of DATE, -- The date scored; for a backfill, its last date.
    status VARCHAR NOT NULL, -- succeeded; held, if some courses waited for data; failed; or interrupted.
    started_at TIMESTAMP NOT NULL, -- When it began, in UTC.
    finished_at TIMESTAMP, -- When its work ended, in UTC.
    courses INTEGER, -- Courses scored, counted once for each date.
    students INTEGER, -- Rows of student_scores with the status scored.
    message VARCHAR, -- Why it failed or held courses.
    code_version VARCHAR NOT NULL, -- The package's version and a digest of its code.
    settings_hash VARCHAR NOT NULL, -- A digest of the settings.
    watermarks JSON, -- For each source, its newest event or extract.
    model_versions VARCHAR[], -- The models used.
    stage_seconds JSON -- Seconds spent in each stage.
);
