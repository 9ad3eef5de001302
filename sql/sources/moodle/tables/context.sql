-- One row per place in which a role can be held.
CREATE OR REPLACE TEMP TABLE moodle_context (
    id BIGINT NOT NULL, contextlevel BIGINT NOT NULL, instanceid VARCHAR NOT NULL,
    path VARCHAR -- The ids of the contexts above it, and its own: /1/11/121.
);
