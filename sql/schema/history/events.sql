-- One row per logged event, by anyone. Once the log is purged, this is the only copy.
-- Key: source, event_id, occurred_at.
CREATE TABLE history.events (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    event_id BIGINT NOT NULL, -- Unique within the source.
    lms_course_id VARCHAR, -- NULL for the site.
    lms_user_id VARCHAR, -- Who did it. NULL for the system.
    occurred_at BIGINT NOT NULL, -- Unix seconds.
    event_name VARCHAR, -- The short name, such as course_viewed.
    kind VARCHAR, -- home, content, forum, quiz, assignment or other.
    object_id BIGINT, -- The page or activity.
    clicks INTEGER NOT NULL, -- 1, unless the source gives daily totals.
    origin VARCHAR, -- web, ws, cli or restore.
    impersonated BOOLEAN, -- Staff had logged in as the user.
    staff_only BOOLEAN, -- No student could have done it.
    read_after BIGINT, -- The read that brought it: see history.reads. NULL if format 1 stored it.
    label VARCHAR -- A fingerprint of the source's own word for the kind, where a setting can overrule it.
);
