-- One row per running course, with the day up to which its withdrawals are known: that of its newest
-- extract. A first extract speaks for its whole past, so before it, or with none, that is $as_of.
-- Takes: running, $as_of.
SELECT course_id, coalesce(max(extract_date), $as_of) AS reported_to
FROM running
LEFT JOIN (FROM history.extracts WHERE extract_date <= $as_of) USING (course_id)
GROUP BY course_id
