-- Makes a published table equal to `fresh` for the courses in `refreshed`, by rewriting the days that
-- differ, which on most nights is one.
CREATE OR REPLACE TEMP TABLE differing_days AS
SELECT day
FROM (
    SELECT {day} AS day, hash(hash(*COLUMNS(*)))::HUGEINT AS digest FROM fresh
    UNION ALL
    SELECT {day}, -hash(hash(*COLUMNS(*)))::HUGEINT FROM published.{table} SEMI JOIN refreshed USING (course_id)
)
GROUP BY day
HAVING sum(digest) <> 0;

DELETE FROM published.{table} WHERE {day} IN (FROM differing_days) AND course_id IN (FROM refreshed);

INSERT INTO published.{table} FROM fresh WHERE {day} IN (FROM differing_days) ORDER BY {day}, course_id, student_id;
