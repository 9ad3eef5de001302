-- One row per attempt at an assignment. A team's attempt has user 0 and the team's group.
CREATE OR REPLACE TEMP TABLE moodle_assign_submission (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, groupid BIGINT,
    status VARCHAR NOT NULL, timemodified BIGINT NOT NULL
);
