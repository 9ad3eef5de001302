-- One row per student who was scored when a list was issued from $since to $as_of, and attribute.
-- Takes: $since, $as_of, $attributes.
SELECT student_id, attribute, min(value) AS group_name
FROM protected_attributes
SEMI JOIN (
    FROM published.student_scores
    WHERE as_of BETWEEN $since AND $as_of AND status = 'scored'
        AND as_of IN (SELECT as_of FROM published.outreach_weeks WHERE NOT replayed)
) USING (course_id, student_id)
WHERE list_contains($attributes, attribute)
GROUP BY ALL;
