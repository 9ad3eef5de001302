-- One row per kind of activity, such as assign or quiz.
CREATE OR REPLACE TEMP TABLE moodle_modules (id BIGINT NOT NULL, name VARCHAR NOT NULL);
