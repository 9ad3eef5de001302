-- One row per attempt at an assignment.
CREATE OR REPLACE TEMP TABLE moodle_assign_submission (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, status VARCHAR NOT NULL,
    timemodified BIGINT NOT NULL
);
