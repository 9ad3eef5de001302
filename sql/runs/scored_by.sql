-- One row per snapshot: whether a night issued its date, and the version and settings of its scores.
-- Takes: snapshots.
SELECT course_id, snapshots.as_of, snapshots.as_of IN (SELECT as_of FROM published.issued_dates) AS is_issued, code_version, settings::VARCHAR AS settings
FROM snapshots
LEFT JOIN (
    SELECT course_id, as_of, max(run_id) AS run_id FROM published.student_scores SEMI JOIN snapshots USING (course_id, as_of) GROUP BY ALL
) USING (course_id, as_of)
LEFT JOIN published.runs USING (run_id)
LEFT JOIN published.run_settings USING (settings_hash)
