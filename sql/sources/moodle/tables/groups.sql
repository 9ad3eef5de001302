-- One row per group. One that is not for participation is never a team.
CREATE OR REPLACE TEMP TABLE moodle_groups (
    id BIGINT NOT NULL, courseid VARCHAR NOT NULL, participation BIGINT
);
