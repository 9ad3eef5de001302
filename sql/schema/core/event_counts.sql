-- One row per source, course there, week and outcome of its stored events.
-- Key: source, lms_course_id, week, outcome.
CREATE TABLE event_counts (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR, -- NULL for the site.
    week DATE NOT NULL, -- Its Monday.
    outcome VARCHAR NOT NULL, -- counted, or excluded and why.
    events BIGINT NOT NULL -- Rows of the log.
);
