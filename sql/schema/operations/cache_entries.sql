-- One row per result in the schema cache.
-- Key: name, course_id, as_of.
CREATE TABLE cache_entries (
    name VARCHAR NOT NULL, -- The table that holds it.
    course_id VARCHAR, -- Its course, if it has one.
    as_of DATE, -- Its date, if it has one.
    digest VARCHAR NOT NULL -- Of what it was computed from.
);
