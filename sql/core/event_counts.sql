-- Fills event_counts from the Monday $since on, and from their first day for the places in `redone`.
-- Takes: redone, members, outranked, $since.
DELETE FROM event_counts WHERE week >= $since;
DELETE FROM event_counts AS old USING redone WHERE old.source = redone.source AND old.lms_course_id = redone.lms_course_id;

INSERT INTO event_counts
WITH days AS (
    FROM lms_days WHERE date >= $since
    UNION ALL
    FROM lms_days SEMI JOIN redone USING (source, lms_course_id) WHERE date < $since
),
-- Nearly every account has one period in a place, which is far cheaper to test than a list of them.
spans AS (
    SELECT
        source, lms_course_id, lms_user_id,
        min(start_date) AS start_date, max(end_date) AS end_date, min(from_read) AS from_read, max(to_read) AS to_read,
        if(count(*) > 1, list({start_date: start_date, end_date: end_date, from_read: from_read, to_read: to_read}), NULL)
            AS periods
    FROM members
    WHERE NOT was_staff
    GROUP BY source, lms_course_id, lms_user_id
),
lost AS (
    SELECT DISTINCT source, lms_course_id, date FROM outranked JOIN course_links USING (course_id, source)
),
weeks AS (
    SELECT
        source, lms_course_id, date - (isodow(date) - 1)::INTEGER AS week, exclusion,
        CASE
            WHEN spans.source IS NULL THEN 1
            WHEN NOT (date BETWEEN start_date AND end_date AND first_at BETWEEN from_read AND to_read) THEN 2
            WHEN if(periods IS NULL, false, NOT list_bool_or([
                date BETWEEN p.start_date AND p.end_date AND first_at BETWEEN p.from_read AND p.to_read FOR p IN periods
            ])) THEN 2
            WHEN lost.source IS NOT NULL THEN 3
        END AS reason,
        sum(events) AS events
    FROM days
    LEFT JOIN spans USING (source, lms_course_id, lms_user_id)
    LEFT JOIN lost USING (source, lms_course_id, date)
    GROUP BY ALL
),
linked AS (
    SELECT DISTINCT source, lms_course_id FROM course_links SEMI JOIN courses USING (course_id)
)
SELECT
    source, lms_course_id, week,
    coalesce('excluded: ' || coalesce(
        exclusion,
        if(linked.source IS NULL, 'course not scored', NULL),
        ['not an enrolled student', 'outside the course dates', 'another source covers the day'][reason]
    ), 'counted') AS outcome,
    sum(events)
FROM weeks
LEFT JOIN linked USING (source, lms_course_id)
GROUP BY ALL
ORDER BY week;
