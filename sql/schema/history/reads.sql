-- One row per source and run that read rows from it. An id means what it meant when it was read.
-- Key: source, read_after.
CREATE TABLE history.reads (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    read_after BIGINT NOT NULL, -- Unix seconds: just after all that earlier reads had brought. 0 for the first.
    as_of DATE, -- The date that its run was for. NULL if format 1 stored it.
    newest_event BIGINT, -- Unix seconds: the source's newest event once this read was stored.
    ids_reused BOOLEAN NOT NULL -- Whether it was the first to show a rebuild: the log's ids started again, or most of the old ids were on new accounts.
);
