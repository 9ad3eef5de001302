-- One row per assignment.
CREATE OR REPLACE TEMP TABLE moodle_assign (
    id BIGINT NOT NULL, course VARCHAR NOT NULL, duedate BIGINT NOT NULL, grade DOUBLE,
    nosubmissions BIGINT, teamsubmission BIGINT, teamsubmissiongroupingid BIGINT,
    requireallteammemberssubmit BIGINT, preventsubmissionnotingroup BIGINT, blindmarking BIGINT,
    markingworkflow BIGINT, timemodified BIGINT
);
