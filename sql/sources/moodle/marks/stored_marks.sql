-- One row per student and changed piece: the last version of the mark that history holds and that
-- still stands. See `unchecked` in given_marks.sql for those that do not.
-- Takes: changed_pieces, $source, $knows_releases.
SELECT
    lms_course_id, assessment_id, lms_user_id,
    max(known_at) AS last_known,
    arg_max_null(score, known_at) AS last_score
FROM history.marks
SEMI JOIN changed_pieces USING (assessment_id)
WHERE source = $source AND (release_known OR NOT $knows_releases)
GROUP BY ALL
