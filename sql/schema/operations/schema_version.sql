-- One row, which says what format the file has.
-- Key: version.
CREATE TABLE schema_version (
    version INTEGER NOT NULL, -- The number of the last migration that it has had.
    schema_digest VARCHAR -- Of the files under sql/schema that it matches. NULL during an upgrade.
);
