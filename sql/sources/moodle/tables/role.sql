-- One row per role.
CREATE OR REPLACE TEMP TABLE moodle_role (id BIGINT NOT NULL, archetype VARCHAR);
