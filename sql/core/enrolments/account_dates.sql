-- One row per student in `rolls` who is in the course's activity source, and since when.
-- Takes: rolls, members, redone, paired_accounts.
WITH roll AS (
    SELECT DISTINCT course_id, student_id FROM rolls
),
with_accounts AS (
    SELECT course_id, student_id, min(coalesce(created_on, DATE '0001-01-01')) AS account_from
    FROM members
    SEMI JOIN main_links USING (course_id, source)
    GROUP BY ALL
),
-- Where no source lists its accounts, a student who never came is silent, not missing.
without_lists AS (
    SELECT course_id FROM main_links SEMI JOIN redone USING (course_id)
    EXCEPT
    SELECT course_id FROM main_links
    WHERE source IN (SELECT source FROM history.lms_users UNION SELECT source FROM paired_accounts)
),
visitors AS (
    SELECT course_id, source, lms_user_id
    FROM (FROM course_links SEMI JOIN main_links USING (course_id, source) SEMI JOIN without_lists USING (course_id))
    JOIN lms_days USING (source, lms_course_id)
    WHERE exclusion IS NULL AND date BETWEEN from_day AND to_day
    GROUP BY ALL
),
overlap AS (
    SELECT course_id, count(student_id) AS matched, count(*) - matched AS strangers
    FROM visitors
    LEFT JOIN (SELECT DISTINCT course_id, source, lms_user_id, student_id FROM members) USING (course_id, source, lms_user_id)
    GROUP BY course_id
),
-- People do come, and none is on the roll, or so few that two kinds of id may meet by chance.
other_ids AS (
    SELECT course_id
    FROM overlap
    JOIN (SELECT course_id, count(*) AS students FROM roll GROUP BY course_id) USING (course_id)
    WHERE (matched = 0 AND course_id NOT IN (SELECT course_id FROM with_accounts))
        OR (strangers >= 8 AND 4 * matched <= least(strangers, students - matched))
)
FROM with_accounts ANTI JOIN without_lists USING (course_id)
UNION ALL
SELECT course_id, student_id, DATE '0001-01-01'
FROM roll
SEMI JOIN without_lists USING (course_id)
ANTI JOIN other_ids USING (course_id)
