-- The first and the last date that has been run, looking no further than $until if it is given.
-- Takes: $until.
SELECT min(as_of) AS first_run, max(as_of) FILTER (as_of <= coalesce($until, as_of)) AS last_run
FROM (
    (SELECT as_of FROM student_scores ORDER BY as_of LIMIT 1)
    UNION ALL
    (SELECT as_of FROM student_scores WHERE as_of <= coalesce($until, 'infinity'::DATE) ORDER BY as_of DESC LIMIT 1)
    UNION ALL
    SELECT as_of FROM runs WHERE command IN ('run', 'backfill') AND status IN ('succeeded', 'held')
);
