-- One row per version of the title of one of `pieces`. A copy goes by its original's.
-- Takes: pieces, work_links.
SELECT
    pieces.course_id, piece_id AS assessment_id, title, version, read_after, seen_on, from_read, to_read, to_day,
    {'is_copy': is_copy, 'arrival': arrival, 'id': pieces.assessment_id} AS precedence
FROM pieces
JOIN work_links USING (course_id, arrival)
JOIN (SELECT * EXCLUDE (course_id) FROM history.titles) USING (source, lms_course_id, assessment_id)
