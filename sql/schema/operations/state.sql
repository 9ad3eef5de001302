-- One row per thing remembered between runs, such as a source's watermark.
-- Key: key.
CREATE TABLE state (
    key VARCHAR NOT NULL, -- What it is.
    value JSON NOT NULL -- Its value.
);
