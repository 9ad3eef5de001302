-- One row per role that a user holds in a context.
CREATE OR REPLACE TEMP TABLE moodle_role_assignments (
    id BIGINT, roleid BIGINT NOT NULL, contextid BIGINT NOT NULL, userid VARCHAR NOT NULL,
    timemodified BIGINT
);
