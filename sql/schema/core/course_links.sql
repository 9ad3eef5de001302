-- One row per course and course in an activity source where its students work, with the period for which it does.
-- Key: course_id, source, lms_course_id, from_read.
CREATE TABLE course_links (
    course_id VARCHAR NOT NULL, -- The course.
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_course_id VARCHAR NOT NULL, -- The source's id for its course.
    priority INTEGER NOT NULL, -- Where two sources cover a day, the lower number wins.
    is_shared BOOLEAN NOT NULL, -- True where a meta link leads here from the course's own.
    has_registrar BOOLEAN NOT NULL, -- False where the activity source says who is enrolled.
    from_read BIGINT NOT NULL, -- Unix seconds. Before then, the id belonged to a course of an earlier site.
    to_read BIGINT NOT NULL, -- The last second before the id went to a course of a later site.
    from_day DATE NOT NULL, -- The first day that does not belong to an earlier offering in the same place.
    to_day DATE NOT NULL, -- The last day that does not belong to a later one.
    arrival INTEGER NOT NULL, -- The order in which the course's links appeared, from 0.
    is_replaced BOOLEAN NOT NULL, -- True where a later link has taken over, as after a restore.
    may_be_copy BOOLEAN NOT NULL -- True where it took over from another, or appeared beside one after day 0.
);
