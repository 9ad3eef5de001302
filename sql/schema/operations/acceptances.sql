-- One row per check that an operator has accepted for a date.
-- Key: check_name, source, as_of.
CREATE TABLE acceptances (
    check_name VARCHAR NOT NULL, -- The check.
    source VARCHAR, -- The source, or NULL for all.
    as_of DATE NOT NULL, -- The date.
    run_id VARCHAR NOT NULL -- The command that recorded it.
);
