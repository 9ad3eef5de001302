-- One row per quiz and user who has a mark.
CREATE OR REPLACE TEMP TABLE moodle_quiz_grades (
    id BIGINT, quiz BIGINT NOT NULL, userid VARCHAR NOT NULL, grade DOUBLE,
    timemodified BIGINT NOT NULL
);
