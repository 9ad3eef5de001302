-- One row per attempt at a quiz.
CREATE OR REPLACE TEMP TABLE moodle_quiz_attempts (
    id BIGINT, quiz BIGINT NOT NULL, userid VARCHAR NOT NULL, state VARCHAR NOT NULL,
    preview BIGINT, timefinish BIGINT NOT NULL
);
