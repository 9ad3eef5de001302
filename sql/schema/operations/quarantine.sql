-- One row per source row that could not be used. It says where the row is, never what it holds.
-- Key: source, table_name, file, row.
CREATE TABLE quarantine (
    run_id VARCHAR NOT NULL, -- The run that last read it.
    source VARCHAR NOT NULL, -- The source's name in the settings.
    table_name VARCHAR NOT NULL, -- The staged table that it was meant for.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    reason VARCHAR NOT NULL -- What is wrong with it.
);
