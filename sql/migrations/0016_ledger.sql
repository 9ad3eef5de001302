CREATE TABLE ledger (result VARCHAR, part VARCHAR, day DATE, method VARCHAR, inputs VARCHAR);

-- The scored dates keep their digests, so late data still show. An empty one stood for "as it is".
INSERT INTO ledger
SELECT
    if(held, 'held', 'scores'), course_id, as_of, '',
    if(held, course_digest, coalesce(nullif(world_digest, ''), total::VARCHAR, '0'))
FROM scored_dates
ASOF LEFT JOIN (
    SELECT known_on, sum(sum(digest)) OVER (ORDER BY known_on) AS total FROM fact_digests GROUP BY known_on
) ON as_of >= known_on;

DROP TABLE scored_dates;
DROP TABLE cache_entries;
DROP TABLE risk_models;
DROP TABLE translated_pieces;
DROP SCHEMA cache CASCADE;
CREATE SCHEMA cache;
DELETE FROM state WHERE key IN ('core', 'facts', 'cached_with', 'digests_version');

ALTER TABLE fact_digests ADD COLUMN dated DATE;
ALTER TABLE fact_digests ADD COLUMN daily_activity HUGEINT;
ALTER TABLE fact_digests ADD COLUMN enrolment_history HUGEINT;
ALTER TABLE fact_digests ADD COLUMN deadlines HUGEINT;
ALTER TABLE fact_digests ADD COLUMN student_work HUGEINT;
