-- One row per account.
CREATE OR REPLACE TEMP TABLE moodle_user (
    id VARCHAR NOT NULL, deleted BIGINT, suspended BIGINT, auth VARCHAR, timecreated BIGINT,
    timemodified BIGINT,
    idnumber VARCHAR, username VARCHAR, email VARCHAR, -- Read only where needed: see MATCHABLE.
    userid VARCHAR -- The hashed id in an MDL_PROJ_USER extract.
);
