-- Adds to titles the versions in `named`, from the origin with the lowest `precedence`. A new title counts from the run
-- that read it, unless the course had ended or its place had gone to another.
-- Takes: named.
INSERT INTO titles BY NAME
WITH chosen AS (
    FROM named
    WHERE read_after <= to_read AND seen_on <= to_day
    QUALIFY rank() OVER (PARTITION BY course_id, assessment_id ORDER BY precedence) = 1
),
dated AS (
    SELECT
        course_id, assessment_id, title, version, end_date,
        if(read_after <= from_read AND from_read > 0 OR version = min(version) OVER (PARTITION BY course_id, assessment_id),
            DATE '0001-01-01', seen_on) AS known_from
    FROM chosen
    JOIN (SELECT course_id, end_date FROM courses) USING (course_id)
),
versions AS (
    SELECT course_id, assessment_id, known_from, arg_max(title, version) AS title
    FROM dated
    WHERE known_from <= end_date
    GROUP BY ALL
)
SELECT *, lead(known_from, 1, DATE '9999-12-31') OVER (PARTITION BY course_id, assessment_id ORDER BY known_from) AS known_until
FROM versions
