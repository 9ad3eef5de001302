-- One row per student on the list issued on $issued_on, with what is known of them by the report's date.
-- A chance whose level is only a default is NULL.
-- Takes: ids, barred, $issued_on, $as_of.
WITH places AS (
    SELECT as_of AS scored_on, course_id, student_id, risk_rank, ranks_only
    FROM student_scores
    WHERE as_of BETWEEN $issued_on::DATE - 6 AND $issued_on
),

classes AS (
    SELECT scored_on, course_id, count(risk_rank) AS class_size, bool_or(ranks_only) AS has_no_level
    FROM places
    GROUP BY ALL
)

SELECT
    listed.* EXCLUDE (student_id, withdrawn_on, withdrawal_known_on, why_now, p_fail, risk_score, risk_change),
    if(has_no_level, NULL, p_fail) AS p_fail,
    if(has_no_level, NULL, risk_score) AS risk_score,
    if(has_no_level, NULL, risk_change) AS risk_change,
    risk_rank,
    class_size,
    coalesce(renewed.why_now, listed.why_now) AS why_now,
    coalesce(newest_id, listed.student_id) AS student_id,
    coalesce(withdrawal_known_on <= $as_of, false) AS withdrawn,
    CASE WHEN withdrawn THEN withdrawn_on END AS withdrawn_on,
    latest.*
FROM outreach_list AS listed
LEFT JOIN classes USING (scored_on, course_id)
LEFT JOIN places USING (scored_on, course_id, student_id)
LEFT JOIN ids USING (student_id)
LEFT JOIN (
    SELECT coalesce(newest_id, student_id) AS student_id, arg_max(why_now, as_of) AS why_now
    FROM outreach_reasons
    LEFT JOIN ids USING (student_id)
    WHERE as_of > $issued_on AND as_of <= $as_of
    GROUP BY ALL
) AS renewed ON renewed.student_id = coalesce(newest_id, listed.student_id)
LEFT JOIN LATERAL (
    SELECT contacts.as_of AS contacted_on, outcome
    FROM outreach_contacts AS contacts
    WHERE contacts.student_id IN (listed.student_id, newest_id)
        AND contacts.as_of BETWEEN listed.as_of AND $as_of
        AND (outcome IN ('reached', 'referred', 'no answer')
            OR outcome = 'do not contact' AND coalesce(newest_id, listed.student_id) IN (FROM barred))
    ORDER BY outcome = 'do not contact' DESC, outcome = 'no answer', contacts.as_of DESC, outcome
    LIMIT 1
) AS latest ON true
WHERE listed.as_of = $issued_on
ORDER BY position;
