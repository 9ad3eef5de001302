-- One row per section of a course's page. A subsection belongs to the activity that itemid names.
CREATE OR REPLACE TEMP TABLE moodle_course_sections (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, availability VARCHAR, component VARCHAR, itemid BIGINT
);
