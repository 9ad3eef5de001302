-- One row per version of a mark as it was given, whether or not the student could see it.
-- It covers the pieces in `changed_pieces`.
-- Takes: mark_items, changed_pieces, activity_marks, moodle_grade_grades, moodle_grade_grades_history, leavers_marks, $newest, $source, $knows_releases.
WITH items AS (FROM mark_items SEMI JOIN changed_pieces USING (assessment_id)),
gradebook AS (
    SELECT
        lms_course_id, assessment_id, userid AS lms_user_id, timemodified,
        -- A blind mark keeps its time of marking. Revealing it edits the item.
        coalesce(if(is_blind, greatest(timemodified, edited), timemodified), $newest) AS marked_at,
        (finalgrade - lowest) / nullif(highest - lowest, 0) AS score,
        moodle_grade_grades.hidden
    FROM moodle_grade_grades
    JOIN items USING (itemid)
),
grade_history AS (
    SELECT
        lms_course_id, assessment_id, userid AS lms_user_id, timemodified AS marked_at,
        -- Full marks may have changed since, and rawgrademax is the figure of the time, unless the
        -- mark was adjusted or overridden in the gradebook.
        CASE WHEN action IS DISTINCT FROM 3 THEN (finalgrade - lowest) / nullif(
            coalesce(CASE WHEN rawgrade = finalgrade THEN rawgrademax END, highest) - lowest, 0
        ) END AS score,
        past.hidden,
        -- A new row is a new mark, even if it equals one that was stored under the same ids.
        (action = 1 AND finalgrade IS NOT NULL) IS TRUE AS must_stage,
        timemodified = max(timemodified) OVER (PARTITION BY itemid, userid) AS is_last
    FROM moodle_grade_grades_history AS past
    JOIN items USING (itemid)
    WHERE timemodified > 0
        AND (action = 3 AND (itemid, userid, timemodified) IN (FROM leavers_marks)) IS NOT TRUE
    QUALIFY row_number() OVER (PARTITION BY itemid, userid, timemodified ORDER BY id DESC) = 1
),
-- Marks that were stored when hiding could not be seen are judged again, once it can. Those of an
-- assignment that holds marks back may never have been released, so they are only taken back.
unchecked AS (
    SELECT
        lms_course_id, assessment_id, lms_user_id, known_at AS marked_at,
        if(holds_back, NULL, score) AS score, holds_back
    FROM history.marks
    JOIN items USING (lms_course_id, assessment_id)
    WHERE source = $source AND $knows_releases AND NOT release_known
    QUALIFY NOT holds_back OR known_at = min(known_at) OVER (PARTITION BY itemid, lms_user_id)
),
versions AS (
    SELECT
        grade_history.* EXCLUDE (is_last)
            REPLACE (if(is_last AND gradebook.hidden > 0, gradebook.hidden, grade_history.hidden) AS hidden),
        1 AS trust
    FROM grade_history
    LEFT JOIN gradebook USING (assessment_id, lms_user_id)
    UNION ALL BY NAME
    SELECT unchecked.* EXCLUDE (holds_back), hidden, true AS must_stage, if(holds_back, 4, 2) AS trust
    FROM unchecked
    LEFT JOIN gradebook USING (assessment_id, lms_user_id)
    UNION ALL BY NAME
    SELECT gradebook.* EXCLUDE (timemodified), 3 AS trust
    FROM gradebook
    LEFT JOIN (FROM grade_history WHERE is_last) AS last USING (assessment_id, lms_user_id)
    WHERE last.marked_at IS NULL OR timemodified > last.marked_at
    UNION ALL BY NAME
    SELECT *, 3 AS trust FROM activity_marks SEMI JOIN changed_pieces USING (assessment_id)
)
SELECT * EXCLUDE (trust)
FROM versions
WHERE marked_at IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY assessment_id, lms_user_id, marked_at ORDER BY trust) = 1
