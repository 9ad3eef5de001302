-- One row per group and member.
CREATE OR REPLACE TEMP TABLE moodle_groups_members (
    id BIGINT, groupid BIGINT NOT NULL, userid VARCHAR NOT NULL, timeadded BIGINT
);
