-- Stores new extracts as their differences from the extract before.
-- An extract may arrive out of order, or replace one of the same date. So every extract from the
-- earliest new one on is laid out in full, and the differences are taken again.

-- A course's first extract speaks for its whole past, so one revised the same day steps aside.
CREATE TEMP TABLE revised AS
FROM (SELECT source, course_id, min(extract_date) AS extract_date FROM history.extracts GROUP BY ALL)
SEMI JOIN (FROM staged.records WHERE is_revision) USING (source, course_id, extract_date);
UPDATE history.extracts SET extract_date = extract_date - 1 WHERE (source, course_id, extract_date) IN (FROM revised);
UPDATE history.records SET extract_date = extract_date - 1 WHERE (source, course_id, extract_date) IN (FROM revised);

CREATE TEMP TABLE new_extracts AS
SELECT
    source, course_id, extract_date, extract_date AS made_on, count(*) AS rows, min(file) AS file,
    min(module) AS module, min(term) AS term, min(section) AS section, min(class_number) AS class_number,
    min(start_date) AS start_date, max(end_date) AS end_date
FROM staged.records
WHERE course_id IS NOT NULL AND extract_date IS NOT NULL
GROUP BY ALL
HAVING count(problem) < count(*);

CREATE TEMP TABLE redone AS
SELECT source, course_id, min(extract_date) AS since FROM new_extracts GROUP BY ALL;

DELETE FROM history.extracts
WHERE (source, course_id, extract_date) IN (SELECT source, course_id, extract_date FROM new_extracts);
INSERT INTO history.extracts BY NAME FROM new_extracts;

CREATE TEMP TABLE changed_records AS
WITH stated AS (
    -- Of a student's rows for one course, as after a change of campus or section, the one that is enrolled stands.
    SELECT
        source, course_id, student_id, extract_date,
        struct_pack(
            state, enrolled_on, withdrawn_on, passed, result_on, gpa, mark, grade, course_credits, credits_earned,
            previous_attempts, credits, education_level, marked_withdrawn, prior_gpa, programme, faculty, as_read
        ) AS facts
    FROM staged.records
    WHERE problem IS NULL
    QUALIFY row_number() OVER (
        PARTITION BY source, course_id, student_id, extract_date
        ORDER BY state = 'enrolled' DESC, state = 'withdrawn' DESC, state = 'waitlisted', passed DESC NULLS LAST, facts DESC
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
    SELECT source, course_id, student_id FROM stated
    UNION SELECT source, course_id, student_id FROM stored
),
-- A row in quarantine says nothing about its student, who has therefore not vanished.
quarantined AS (
    SELECT source, course_id, student_id, extract_date FROM staged.records WHERE problem IS NOT NULL
    EXCEPT SELECT source, course_id, student_id, extract_date FROM stated
),
expected AS (
    SELECT source, course_id, student_id, extract_date
    FROM history.extracts
    JOIN redone USING (source, course_id)
    JOIN students USING (source, course_id)
    WHERE extract_date >= since
    EXCEPT FROM quarantined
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
)
SELECT source, course_id, student_id, extract_date, unnest(facts)
FROM present
QUALIFY is_redone AND facts IS DISTINCT FROM lag(facts) OVER (
    PARTITION BY source, course_id, student_id ORDER BY extract_date
);

DELETE FROM history.records
USING redone
WHERE records.source = redone.source AND records.course_id = redone.course_id AND extract_date >= since;

INSERT INTO history.records BY NAME
SELECT * REPLACE (coalesce(state, 'vanished') AS state) FROM changed_records;

DROP TABLE revised;
DROP TABLE new_extracts;
DROP TABLE redone;
DROP TABLE changed_records;
