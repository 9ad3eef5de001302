-- One row per source with rows that were stored before `paired_accounts` showed them to be a forgotten student's.
-- Takes: paired_accounts.
WITH gone AS (
    SELECT digest FROM forgotten WHERE source IS NULL
)
SELECT source, count(*) AS accounts
FROM paired_accounts
SEMI JOIN lms_days USING (source, lms_user_id)
ANTI JOIN history.records USING (student_id)
WHERE sha256(student_id) IN (FROM gone) OR sha256(loose(student_id)) IN (FROM gone)
GROUP BY source
ORDER BY source
