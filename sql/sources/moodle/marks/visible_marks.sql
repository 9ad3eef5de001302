-- One row per change, not yet in history, in the mark that a student can see.
-- Takes: given_marks, stored_marks, item_hiding, $newest, $last_read, $knows_releases.
WITH spans AS MATERIALIZED (
    SELECT
        lms_course_id, assessment_id, lms_user_id, last_known, last_score,
        min(marked_at) AS first_marked,
        -- A change that bears an old time, or none, is known from this read.
        greatest($newest, max(marked_at), last_known + 1) AS now
    FROM given_marks
    LEFT JOIN stored_marks USING (lms_course_id, assessment_id, lms_user_id)
    GROUP BY lms_course_id, assessment_id, lms_user_id, last_known, last_score
    -- On most nights, most marks are as they were and nothing hides them.
    HAVING (max(marked_at) <= last_known AND arg_max_null(score, marked_at) IS NOT DISTINCT FROM last_score) IS NOT TRUE
        OR max(hidden) > 0 OR assessment_id IN (SELECT assessment_id FROM item_hiding WHERE hidden > 0)
),
releases AS (
    SELECT assessment_id, lms_user_id, hidden AS moment FROM given_marks WHERE hidden > 1
    UNION ALL
    SELECT assessment_id, lms_user_id, moment
    FROM spans
    JOIN (SELECT assessment_id, unnest([since, hidden]) AS moment FROM item_hiding) USING (assessment_id)
    WHERE moment > first_marked
),
moments AS (
    SELECT spans.*, marked_at AS moment FROM spans JOIN given_marks USING (assessment_id, lms_user_id)
    WHERE last_known IS NULL OR marked_at > last_known
    UNION
    SELECT spans.*, moment FROM spans JOIN releases USING (assessment_id, lms_user_id)
    -- An earlier read would have seen a release that had really happened by then.
    WHERE moment BETWEEN first_marked AND now AND (last_known IS NULL OR moment > greatest($last_read, last_known))
    UNION
    SELECT *, now FROM spans WHERE last_known IS NOT NULL
),
seen AS (
    SELECT
        moments.*,
        (1 IN (mark.hidden, item.hidden) OR greatest(mark.hidden, item.hidden) > moment) IS TRUE
            AS is_hidden,
        if(is_hidden, NULL, mark.score) AS score,
        -- A hidden mark is stored as none, so that its release cannot later be dated from it.
        moment = marked_at AND (must_stage OR is_hidden AND mark.score IS NOT NULL) AS must_stage
    FROM moments
    ASOF JOIN given_marks AS mark
        ON mark.assessment_id = moments.assessment_id AND mark.lms_user_id = moments.lms_user_id
        AND moment >= marked_at
    ASOF LEFT JOIN item_hiding AS item
        ON item.assessment_id = moments.assessment_id AND moment >= since
)
SELECT
    lms_course_id, assessment_id, lms_user_id, score, moment AS known_at,
    $knows_releases AS release_known
FROM seen
QUALIFY must_stage OR score IS DISTINCT FROM lag(score, 1, last_score) OVER (
    PARTITION BY assessment_id, lms_user_id ORDER BY moment
)
