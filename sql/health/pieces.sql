-- One row per piece of a running course's work, and the sum of the pieces that match it in earlier
-- offerings, each read as many days after its deadline. Two match if they are of one kind, were due
-- within a week of the same teaching day, and each is the other's nearest.
-- Work on paper waits for a week with no new mark, since the rest may only be waiting for the marker.
-- Takes: pairs, work, activity, $as_of.
WITH pieces AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY course_id, kind, due_day ORDER BY length(assessment_id), assessment_id) AS place,
        row_number() OVER (PARTITION BY course_id ORDER BY due_day, length(assessment_id), assessment_id) AS number,
        count(*) OVER (PARTITION BY course_id) AS pieces,
        course_id IN (SELECT course_id FROM activity) AS has_activity
    FROM (SELECT DISTINCT course_id, assessment_id, kind, due_on, due_day, last_marked_on FROM work)
    WHERE (last_marked_on > $as_of::DATE - 7) IS NOT TRUE
),
-- Left to itself, the planner would join every course's pieces to every other's by kind.
sought AS MATERIALIZED (
    SELECT pieces.*, other_id, terms_ago FROM pieces JOIN pairs USING (course_id)
),
matches AS (
    SELECT
        own.course_id, own.assessment_id, own.kind, own.due_on, other_id, terms_ago,
        other.assessment_id AS other_piece, other.pieces, other.has_activity,
        $as_of - own.due_on AS age,
        abs(own.due_day - other.due_day) * 1e9 + abs(own.place - other.place) * 1e5 + own.number + other.number AS distance
    FROM sought AS own
    JOIN pieces AS other ON other.course_id = other_id AND other.kind = own.kind AND abs(own.due_day - other.due_day) <= 7
    QUALIFY distance = min(distance) OVER (PARTITION BY own.course_id, other_id, own.assessment_id)
        AND distance = min(distance) OVER (PARTITION BY own.course_id, other_id, other.assessment_id)
),
counted AS (
    SELECT
        matches.course_id, matches.assessment_id, matches.kind, matches.due_on, terms_ago, pieces, has_activity,
        sum(students) AS set_for,
        sum(if(done_after <= age, 0, students)) AS missed,
        if(has_activity, sum(if(back_after <= age, 0, students)), NULL) AS gone,
        if(has_activity, sum(if(back_after <= age OR NOT is_first, 0, students)), NULL) AS lost
    FROM matches
    JOIN work ON work.course_id = other_id AND work.assessment_id = other_piece
    WHERE due_after <= age
    GROUP BY matches.course_id, matches.assessment_id, matches.kind, matches.due_on, terms_ago, pieces, has_activity, other_id
),
usual AS (
    SELECT
        course_id, assessment_id,
        count(DISTINCT terms_ago) AS offerings,
        max(pieces) AS usual_pieces,
        sum(set_for)::INTEGER AS usual_students,
        sum(missed)::INTEGER AS usual_missed,
        sum(gone) / sum(set_for) FILTER (has_activity) AS usual_never_active_rate,
        sum(lost) / sum(set_for) FILTER (has_activity) AS usual_lost_rate
    FROM counted
    WHERE terms_ago > 0
    GROUP BY ALL
)
SELECT
    course_id, assessment_id, kind, due_on, greatest(pieces, usual_pieces) AS pieces, set_for::INTEGER AS students,
    missed::INTEGER AS missed, gone::INTEGER AS never_active_again, lost::INTEGER AS lost_here,
    usual.* EXCLUDE (course_id, assessment_id, usual_pieces)
FROM counted
LEFT JOIN usual USING (course_id, assessment_id)
WHERE terms_ago = 0
ORDER BY course_id, assessment_id
