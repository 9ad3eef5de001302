-- One row: the last day, up to $as_of, on which one of `finished` ended or had a result change,
-- and a digest of the protected attributes of their students, which only the audit reads.
-- Takes: finished, $as_of.
SELECT
    greatest(
        (SELECT max(end_date) FROM finished),
        (SELECT max(known_from) FROM enrolments SEMI JOIN finished USING (course_id) WHERE known_from <= $as_of)
    ) AS known_on,
    (
        SELECT coalesce(sum(hash(course_id, student_id, attribute, value)), 0)::VARCHAR
        FROM protected_attributes
        SEMI JOIN finished USING (course_id)
    ) AS audit_digest
