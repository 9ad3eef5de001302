-- One row per file of events that was exported by hand, and so covers all of its span.
-- Key: source, first_at, last_at.
CREATE TABLE history.downloads (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    first_at BIGINT NOT NULL, -- Its first event, in Unix seconds.
    last_at BIGINT NOT NULL -- Its last.
);
