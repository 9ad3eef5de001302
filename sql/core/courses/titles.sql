-- One row per version of a course's title, from the registrar or from one of its own places.
-- Takes: listings.
SELECT
    listings.course_id, assessment_id, title, version, read_after, seen_on,
    0 AS from_read, open_ended() AS to_read, DATE '9999-12-31' AS to_day,
    {'place': (listed_course <> listings.course_id)::INTEGER - 2, 'arrival': 0, 'name': source || listed_course} AS precedence
FROM history.titles
JOIN listings ON listed_course = titles.course_id
UNION ALL
SELECT
    course_links.course_id, assessment_id, title, version, read_after, seen_on, from_read, to_read, to_day,
    {'place': priority, 'arrival': arrival, 'name': source}
FROM history.titles
JOIN course_links USING (source, lms_course_id)
WHERE assessment_id IS NULL AND NOT is_shared
