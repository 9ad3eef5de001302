-- Records how `members` differ from the caseloads as they stood before $as_of.
-- Takes: members, $as_of.
DELETE FROM published.outreach_caseloads WHERE as_of = $as_of;

INSERT INTO published.outreach_caseloads
SELECT $as_of, course_id, student_id, members.caseload
FROM members
FULL JOIN (
    SELECT course_id, student_id, arg_max_null(caseload, as_of) AS caseload
    FROM published.outreach_caseloads
    WHERE as_of < $as_of
    GROUP BY ALL
) AS before USING (course_id, student_id)
WHERE members.caseload IS DISTINCT FROM before.caseload
ORDER BY course_id, student_id;
