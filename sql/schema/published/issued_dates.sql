-- One row per date and nightly run that published it. A backfill issues nothing.
-- Key: as_of, run_id.
CREATE TABLE published.issued_dates (
    as_of DATE NOT NULL, -- The date.
    run_id VARCHAR NOT NULL, -- The run.
    courses VARCHAR[] NOT NULL -- The courses whose rows of student_scores it wrote.
);
