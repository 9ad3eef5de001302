-- Stores new extracts as their differences from the extract before.
-- An extract may arrive out of order, or replace one of the same date. So every extract from the
-- earliest new one on is laid out in full, and the differences are taken again.
-- It does one part of the courses, since millions of rows this wide would not fit in memory.
-- Takes: $part, $parts.

-- A course's first extract speaks for its whole past, so one revised the same day steps aside.
CREATE TEMP TABLE revised AS
FROM (SELECT source, course_id, min(extract_date) AS extract_date FROM history.extracts GROUP BY ALL)
SEMI JOIN (FROM staged.records WHERE is_revision AND hash(course_id) % $parts = $part) USING (source, course_id, extract_date);
UPDATE history.extracts SET extract_date = extract_date - 1 WHERE (source, course_id, extract_date) IN (FROM revised);
UPDATE history.records SET extract_date = extract_date - 1 WHERE (source, course_id, extract_date) IN (FROM revised);

CREATE TEMP TABLE new_extracts AS
SELECT
    source, course_id, extract_date, extract_date AS made_on, count(*) AS rows, min(file) AS file,
    min(module) AS module, min(term) AS term, min(section) AS section, min(class_number) AS class_number,
    min(start_date) AS start_date, max(end_date) AS end_date
FROM staged.records
WHERE course_id IS NOT NULL AND extract_date IS NOT NULL AND hash(course_id) % $parts = $part
GROUP BY ALL
HAVING count(problem) < count(*);

CREATE TEMP TABLE redone AS
SELECT source, course_id, min(extract_date) AS since FROM new_extracts GROUP BY ALL;

DELETE FROM history.extracts
WHERE (source, course_id, extract_date) IN (SELECT source, course_id, extract_date FROM new_extracts);
INSERT INTO history.extracts BY NAME FROM new_extracts;

CREATE TEMP TABLE changed_records AS
WITH good AS NOT MATERIALIZED (
    SELECT
        source, course_id, student_id, extract_date,
        struct_pack(
            state, enrolled_on, withdrawn_on, passed, result_on, gpa, mark, grade, course_credits, credits_earned,
            previous_attempts, credits, education_level, marked_withdrawn, prior_gpa, programme, faculty, as_read
        ) AS facts
    FROM staged.records
    WHERE problem IS NULL AND hash(course_id) % $parts = $part
),
-- Sorting rows this wide is slow, so only those that need it are sorted, here and at the end.
repeated AS (
    SELECT source, course_id, student_id, extract_date FROM good GROUP BY ALL HAVING count(*) > 1
),
stated AS NOT MATERIALIZED (
    FROM good ANTI JOIN repeated USING (source, course_id, student_id, extract_date)
    UNION ALL
    -- Of a student's rows for one course, as after a change of campus or section, the one that is enrolled stands.
    FROM good SEMI JOIN repeated USING (source, course_id, student_id, extract_date)
    QUALIFY row_number() OVER (
        PARTITION BY source, course_id, student_id, extract_date
        ORDER BY
            facts.state = 'enrolled' DESC, facts.state = 'withdrawn' DESC, facts.state = 'waitlisted',
            facts.passed DESC NULLS LAST, facts DESC
    ) = 1
),
stored AS (
    SELECT
        source, course_id, student_id, extract_date,
        struct_pack(
            state, enrolled_on, withdrawn_on, passed, result_on, gpa, mark, grade, course_credits, credits_earned,
            previous_attempts, credits, education_level, marked_withdrawn, prior_gpa, programme, faculty, as_read
        ) AS facts
    FROM history.records
    SEMI JOIN redone USING (source, course_id)
),
students AS (
    SELECT source, course_id, student_id FROM good
    UNION SELECT source, course_id, student_id FROM stored
),
-- A row in quarantine says nothing about its student, who has therefore not vanished.
quarantined AS (
    SELECT source, course_id, student_id, extract_date
    FROM (FROM staged.records WHERE problem IS NOT NULL)
    ANTI JOIN good USING (source, course_id, student_id, extract_date)
),
expected AS (
    SELECT source, course_id, student_id, extract_date
    FROM history.extracts
    JOIN redone USING (source, course_id)
    JOIN students USING (source, course_id)
    ANTI JOIN quarantined USING (source, course_id, student_id, extract_date)
    WHERE extract_date >= since
),
laid_out AS (
    SELECT source, course_id, student_id, extract_date, facts, true AS is_redone
    FROM expected
    SEMI JOIN new_extracts USING (source, course_id, extract_date)
    LEFT JOIN stated USING (source, course_id, student_id, extract_date)
    UNION ALL
    SELECT source, course_id, student_id, older.extract_date, facts, true
    FROM (FROM expected ANTI JOIN new_extracts USING (source, course_id, extract_date)) AS older
    ASOF LEFT JOIN stored USING (source, course_id, student_id, extract_date)
    UNION ALL
    SELECT source, course_id, student_id, extract_date, facts, false
    FROM stored
    JOIN redone USING (source, course_id)
    WHERE extract_date < since
),
present AS (
    SELECT * REPLACE (if(facts.state = 'vanished', NULL, facts) AS facts) FROM laid_out
),
changes AS (
    SELECT source, course_id, student_id, extract_date
    FROM (SELECT * EXCLUDE (facts), if(facts IS NULL, NULL, hash(facts)) AS digest FROM present)
    QUALIFY is_redone AND digest IS DISTINCT FROM lag(digest) OVER (
        PARTITION BY source, course_id, student_id ORDER BY extract_date
    )
)
SELECT source, course_id, student_id, extract_date, unnest(facts)
FROM present
SEMI JOIN changes USING (source, course_id, student_id, extract_date);

DELETE FROM history.records
USING redone
WHERE records.source = redone.source AND records.course_id = redone.course_id AND extract_date >= since;

INSERT INTO history.records BY NAME
SELECT * REPLACE (coalesce(state, 'vanished') AS state) FROM changed_records;

DROP TABLE revised;
DROP TABLE new_extracts;
DROP TABLE redone;
DROP TABLE changed_records;
