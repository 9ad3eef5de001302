-- One row per running course and `offering` of `pairs`: how it stood at the same point, and how it ended.
-- Withdrawals with no date are spread as the dated ones are. If they are the majority, when the offering
-- lost its students is not known. Results that are in stand for any that are outstanding.
-- D is a poor pass only on a scale that also has B: in Australia it is a distinction.
-- Takes: pairs, activity, $as_of.
WITH enrolled AS (
    SELECT course_id, state, withdrawn_on, passed, grade
    FROM enrolments
    WHERE course_id IN (SELECT other_id FROM pairs) AND known_from <= $as_of AND $as_of < known_until
        AND state IN ('enrolled', 'withdrawn') AND enrolled_on <= $as_of
),
rolls AS (
    SELECT
        course_id AS other_id,
        count(*) AS students,
        count(*) FILTER (state = 'withdrawn') AS all_withdrawn,
        count(withdrawn_on) AS dated,
        if(2 * dated >= all_withdrawn, greatest(all_withdrawn, 1) / greatest(dated, 1), NULL) AS per_dated,
        count(*) FILTER (state = 'enrolled' AND NOT passed) AS failures,
        count(*) FILTER (passed) AS passes,
        count(*) FILTER (passed IS NULL) AS pending,
        count(*) FILTER (passed AND grade IN ('D+', 'D', 'D-', 'E')) AS lettered,
        count(*) FILTER (grade IN ('B+', 'B', 'B-')) AS with_b,
        if(max(with_b) OVER () > 0, lettered, 0) AS poor_passes,
        if(failures + passes >= greatest(pending, 1), 1 + pending / (failures + passes), NULL) AS per_result
    FROM enrolled
    GROUP BY course_id
),
withdrawals AS (
    SELECT
        course_id AS other_id, withdrawn_on,
        coalesce((planned_day + 6) // 7, 0) AS week
    FROM (SELECT course_id, withdrawn_on, least(withdrawn_on, end_date) AS date FROM enrolled JOIN courses USING (course_id) WHERE withdrawn_on IS NOT NULL)
    LEFT JOIN course_days USING (course_id, date)
),
so_far AS (
    SELECT course_id, other_id, count(*) AS dated_so_far
    FROM pairs
    JOIN withdrawals USING (other_id)
    WHERE withdrawn_on <= same_day
    GROUP BY ALL
),
-- A running course's curve ends with the last week that has been reported in full.
spans AS (
    SELECT pairs.course_id, planned_day AS day, terms_ago, other_id, offering
    FROM pairs
    JOIN courses ON courses.course_id = other_id
    JOIN course_days ON course_days.course_id = other_id AND date = if(terms_ago = 0, same_day, end_date)
    WHERE NOT is_rolling(end_date)
),
weekly AS (
    SELECT
        spans.course_id, offering, weeks.week,
        sum(per_dated * coalesce(len([each FOR each IN left_in IF each <= weeks.week]), 0) ORDER BY other_id)
            / sum(students) FILTER (per_dated IS NOT NULL) AS share
    FROM (SELECT *, min(day // 7) OVER (PARTITION BY course_id, offering) AS last_week FROM spans) AS spans
    JOIN rolls USING (other_id)
    LEFT JOIN (SELECT other_id, list(week) AS left_in FROM withdrawals GROUP BY ALL) USING (other_id),
    unnest(range(last_week + 1)) AS weeks (week)
    GROUP BY ALL
),
curves AS (
    SELECT course_id, offering, list(round(share, 6) ORDER BY week) AS withdrawn_by_week FROM weekly WHERE share IS NOT NULL GROUP BY ALL
),
last_weeks AS (
    SELECT course_id, max(week) AS week FROM activity GROUP BY ALL
),
pooled AS (
    SELECT
        pairs.course_id, offering, terms_ago,
        min(start_date) AS start_date,
        list(other_id ORDER BY other_id) AS courses,
        any_value(last_weeks.week) AS active_week,
        coalesce(sum(students), 0)::INTEGER AS students,
        coalesce(sum(all_withdrawn), 0)::INTEGER AS all_withdrawn,
        sum(students) FILTER (terms_ago = 0 OR per_dated IS NOT NULL)::INTEGER AS followed,
        sum(if(terms_ago = 0, all_withdrawn, per_dated * coalesce(dated_so_far, 0))::DECIMAL(18, 6))::DOUBLE AS withdrawn,
        sum(seen)::INTEGER AS seen,
        sum(active)::INTEGER AS active,
        coalesce(sum(failures), 0)::INTEGER AS failures,
        coalesce(sum(poor_passes), 0)::INTEGER AS poor_passes,
        coalesce(sum(pending), 0)::INTEGER AS pending,
        sum(students) FILTER (per_result IS NOT NULL)::INTEGER AS ended,
        sum((all_withdrawn + per_result * failures)::DECIMAL(18, 6))::DOUBLE AS ended_failing,
        sum((per_result * poor_passes)::DECIMAL(18, 6))::DOUBLE AS ended_poorly,
        sum((coalesce(per_dated * dated_so_far, 0))::DECIMAL(18, 6)) FILTER (per_result IS NOT NULL)::DOUBLE AS ended_already
    FROM pairs
    LEFT JOIN rolls USING (other_id)
    LEFT JOIN so_far USING (course_id, other_id)
    LEFT JOIN last_weeks USING (course_id)
    LEFT JOIN activity ON activity.course_id = other_id AND activity.week = last_weeks.week
    GROUP BY pairs.course_id, offering, terms_ago
)
SELECT pooled.*, withdrawn_by_week, reported_day, reported_day / greatest(planned_day, 1) AS progress, is_rolling(date) AS is_rolling
FROM pooled
JOIN (SELECT course_id, end_date AS date FROM courses) USING (course_id)
LEFT JOIN course_days USING (course_id, date)
LEFT JOIN (SELECT course_id, day AS reported_day FROM spans WHERE terms_ago = 0) USING (course_id)
LEFT JOIN curves USING (course_id, offering)
ORDER BY course_id, terms_ago
