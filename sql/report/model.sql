-- The model that scored most students on the last date on which any model did.
-- Takes: $as_of.
WITH last_use AS (
    SELECT as_of FROM student_scores WHERE as_of <= $as_of AND model_version IS NOT NULL ORDER BY as_of DESC LIMIT 1
)

SELECT model_version, card, students, progress, len(training_courses) AS courses
FROM model_cards
INNER JOIN (
    SELECT model_version, count(*) AS uses FROM student_scores WHERE as_of = (FROM last_use) GROUP BY ALL
) USING (model_version)
ORDER BY uses DESC, model_version
LIMIT 1;
