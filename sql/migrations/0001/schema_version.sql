-- One row per migration applied.
CREATE TABLE schema_version (
    version INTEGER NOT NULL -- The migration's number.
);
