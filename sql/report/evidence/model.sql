-- The model that scored most students on the last date on which any model did.
SELECT model_version, card, students, progress, len(training_courses) AS courses
FROM model_cards
INNER JOIN (
    SELECT model_version, as_of AS used_on, count(*) AS uses
    FROM student_scores
    WHERE as_of <= $as_of AND model_version IS NOT NULL
    GROUP BY ALL
) USING (model_version)
ORDER BY used_on DESC, uses DESC, model_version
LIMIT 1;
