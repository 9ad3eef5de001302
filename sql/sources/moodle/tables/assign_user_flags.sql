-- One row per assignment and user who has an extension or a marking state.
CREATE OR REPLACE TEMP TABLE moodle_assign_user_flags (
    id BIGINT, assignment BIGINT NOT NULL, userid VARCHAR NOT NULL, extensionduedate BIGINT
);
