-- One row per course and doubt about its identity, which keeps it from being scored until an operator settles it.
-- Key: course_id, check_name, since.
CREATE TABLE holds (
    course_id VARCHAR NOT NULL, -- The course.
    check_name VARCHAR NOT NULL, -- The kind of doubt.
    since DATE NOT NULL, -- The first day that it affects.
    message VARCHAR NOT NULL -- What happened, and what to set.
);
