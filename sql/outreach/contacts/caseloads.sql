-- One row per student in a caseload on $as_of. Of several, any one will do to tell an adviser of a row.
-- Takes: $as_of.
SELECT student_id, min(caseload) AS caseload
FROM (
    SELECT student_id, arg_max_null(caseload, as_of) AS caseload
    FROM published.outreach_caseloads
    WHERE as_of <= $as_of
    GROUP BY student_id, course_id
)
WHERE caseload IS NOT NULL
GROUP BY student_id;
