-- One row per protected attribute, group and metric of a test. Groups under ten are never shown.
-- Takes: test.
SELECT attribute, group_name, metric, value, low, high, students
FROM fairness_audit
SEMI JOIN test USING (model_version, as_of)
WHERE students >= 10
ORDER BY attribute, group_name NOT ILIKE 'under %', group_name, metric;
