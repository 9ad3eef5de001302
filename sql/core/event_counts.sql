-- One row per source and outcome of its stored events. A source's rows add up to all that it stores.
WITH linked AS (
    SELECT DISTINCT source, lms_course_id FROM course_links SEMI JOIN courses USING (course_id)
),
spans AS (
    SELECT
        source, lms_course_id, lms_user_id,
        list({start_date: start_date, end_date: end_date, from_read: from_read, to_read: to_read}) AS periods
    FROM members
    ANTI JOIN (FROM enrolments WHERE state = 'staff') USING (course_id, student_id)
    GROUP BY ALL
),
lost AS (
    SELECT DISTINCT source, lms_course_id, date FROM outranked JOIN course_links USING (course_id, source)
)
SELECT
    source,
    CASE
        WHEN exclusion IS NOT NULL THEN 'excluded: ' || exclusion
        WHEN linked.source IS NULL THEN 'excluded: course not scored'
        WHEN spans.source IS NULL THEN 'excluded: not an enrolled student'
        WHEN NOT list_bool_or([
            date BETWEEN p.start_date AND p.end_date AND first_at BETWEEN p.from_read AND p.to_read FOR p IN periods
        ]) THEN 'excluded: outside the course dates'
        WHEN lost.source IS NOT NULL THEN 'excluded: another source covers the day'
        ELSE 'counted'
    END AS outcome,
    sum(events)::BIGINT AS rows
FROM lms_days
LEFT JOIN linked USING (source, lms_course_id)
LEFT JOIN spans USING (source, lms_course_id, lms_user_id)
LEFT JOIN lost USING (source, lms_course_id, date)
GROUP BY ALL
ORDER BY source, outcome
