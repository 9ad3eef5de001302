-- One row per logged event, by anyone.
-- Key: source, event_id, occurred_at.
CREATE TABLE staged.events (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    event_id BIGINT, -- The log's own id, or a digest that is the same in every download.
    lms_course_id VARCHAR, -- NULL for the site.
    lms_user_id VARCHAR, -- Who did it. NULL for the system.
    occurred_at BIGINT, -- Unix seconds.
    event_name VARCHAR, -- The short name, such as course_viewed. Never text that a user typed. voided cancels the event whose id is its object_id. course_reset_ended and course_deleted say that those happened to the course.
    kind VARCHAR, -- home, content, forum, quiz, assignment or other.
    label VARCHAR, -- A fingerprint of the source's own word for the kind, where a setting can overrule it.
    object_id BIGINT, -- The page or activity.
    subject_id VARCHAR, -- Whom an enrolment, role or extension event is about. It is not kept.
    clicks INTEGER DEFAULT 1, -- 1, unless the source gives daily totals.
    origin VARCHAR DEFAULT 'web', -- Only web and ws count.
    impersonated BOOLEAN DEFAULT false, -- Staff had logged in as the user.
    anonymous BOOLEAN DEFAULT false, -- An answer that must not be traced to its user. The row is not kept.
    staff_only BOOLEAN DEFAULT false -- No student could have done it.
);
