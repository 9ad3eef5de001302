-- One row per version of a class's deadline and title that the piece had meanwhile, from titled_on.
SELECT
    course_id, assessment_id, versions.known_from, greatest(versions.known_from, titles.known_from) AS titled_on, title,
    hash(hash(course_id, assessment_id, kind, due_on, required, title)) AS digest
FROM assessments AS versions
JOIN titles USING (course_id, assessment_id)
WHERE student_id IS NULL AND titles.known_from < versions.known_until AND versions.known_from < titles.known_until
