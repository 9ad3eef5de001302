-- One row per quiz.
CREATE OR REPLACE TEMP TABLE moodle_quiz (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, duedate BIGINT, timeclose BIGINT NOT NULL,
    grade DOUBLE, timemodified BIGINT
);
