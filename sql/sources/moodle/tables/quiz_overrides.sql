-- One row per override of a quiz's dates, for a user or a group.
CREATE OR REPLACE TEMP TABLE moodle_quiz_overrides (
    id BIGINT, quiz BIGINT NOT NULL, userid VARCHAR, groupid BIGINT, duedate BIGINT,
    timeclose BIGINT
);
