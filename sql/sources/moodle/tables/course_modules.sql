-- One row per activity on a course's page.
CREATE OR REPLACE TEMP TABLE moodle_course_modules (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, module BIGINT NOT NULL, instance BIGINT NOT NULL,
    section BIGINT, groupingid BIGINT, visible BIGINT, deletioninprogress BIGINT,
    availability VARCHAR -- Its access restrictions, as JSON.
);
