-- One row per row of `needy` whose student was listed or reached before $as_of.
-- An issued list counts only issued ones. Nobody could act on a replayed one, so it is never unanswered.
-- Takes: needy, $as_of, $replayed, $trial_name, $cooldown_days, $keeps_contacts, $first_start.
WITH listings AS (
    SELECT student_id, as_of, replayed FROM under_each_id('published.outreach_list') WHERE $replayed OR NOT replayed
    UNION ALL
    -- The held-out rest as if they had been listed, so that both groups are chosen alike.
    SELECT student_id, as_of, false FROM under_each_id('trial_entries') WHERE trial_name = $trial_name
),

listed AS (
    SELECT student_id, max(as_of) AS listed_on, arg_max(replayed, as_of) AS replayed
    FROM listings
    WHERE as_of < $as_of
    GROUP BY student_id
),

contacted AS (
    SELECT
        student_id,
        max(as_of) FILTER (outcome IN ('reached', 'referred')) AS reached_on,
        max(as_of) FILTER (outcome = 'no answer') AS tried_on
    FROM under_each_id('published.outreach_contacts')
    WHERE as_of <= $as_of
    GROUP BY student_id
),

students AS (
    SELECT
        student_id,
        greatest(listed_on, reached_on) AS approached_on,
        -- A call that was made just before a list, and written down after it, still counts.
        NOT replayed AND (reached_on >= listed_on - $cooldown_days::INTEGER) IS NOT TRUE AS unreached,
        -- An outcome that is handed back with no date has the list's own.
        unreached AND tried_on >= listed_on AS no_answer,
        unreached AND $keeps_contacts AS not_contacted
    FROM listed
    FULL JOIN contacted USING (student_id)
),

-- Earlier years' scores go unread.
this_term AS (
    SELECT as_of, course_id, student_id, risk_score FROM published.student_scores WHERE as_of >= $first_start
),

late AS (
    SELECT as_of, student_id FROM published.return_scores WHERE as_of >= $first_start AND not_yet_enrolled
),

-- They were already late in enrolling when they were approached.
told AS (
    SELECT student_id
    FROM students
    INNER JOIN under_each_id('late') USING (student_id)
    WHERE as_of BETWEEN approached_on - 6 AND approached_on
)

SELECT
    needy.course_id,
    needy.student_id,
    approached_on,
    no_answer,
    not_contacted,
    needy.student_id IN (FROM told) AS late_then,
    arg_max(earlier.risk_score, earlier.as_of) AS risk_then
FROM needy
INNER JOIN students USING (student_id)
LEFT JOIN under_todays_ids('this_term') AS earlier
    ON earlier.course_id = needy.course_id
    AND earlier.student_id = needy.student_id
    AND earlier.as_of BETWEEN approached_on - 6 AND approached_on
GROUP BY ALL;
