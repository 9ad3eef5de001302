-- One row per graduation in the $sources. An id matches exactly, or loosely if that leaves no doubt;
-- `person` is NULL if it matches nobody. A source's first file speaks for its past, so its rows have no `listed_on`.
-- Takes: $sources.
WITH stored AS (
    SELECT *, rank() OVER (PARTITION BY source ORDER BY extract_date, read_after) = 1 AS is_first
    FROM history.awards
    WHERE list_contains($sources::VARCHAR[], source)
),
ids AS (
    SELECT student_id, coalesce(person_id, student_id) AS person_id
    FROM (SELECT student_id FROM enrolments WHERE EXISTS (FROM stored) UNION SELECT student_id FROM people)
    LEFT JOIN people USING (student_id)
),
loose_ids AS (
    SELECT loose(student_id) AS loose_id, min(person_id) AS person_id
    FROM ids
    WHERE EXISTS (FROM stored ANTI JOIN ids USING (student_id))
    GROUP BY ALL
    HAVING min(person_id) = max(person_id)
)
SELECT
    source,
    if(coalesce(ids.person_id, loose_ids.person_id) IS NULL, NULL, hash(coalesce(ids.person_id, loose_ids.person_id))) AS person,
    date,
    term,
    extract_date,
    if(is_first, NULL, extract_date) AS listed_on
FROM stored
LEFT JOIN ids USING (student_id)
LEFT JOIN loose_ids ON loose_id = loose(stored.student_id)
