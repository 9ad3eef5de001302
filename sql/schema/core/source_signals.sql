-- One row per source of activity whose signal is not lms. A source that has left the settings keeps its row.
-- Key: source.
CREATE TABLE source_signals (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    signal VARCHAR NOT NULL -- What its events show, such as attendance.
);
