-- One row per course, date of its facts, and day on which they became known.
-- Summed up to a day, the digests tell whether its scores or its published facts have changed.
-- Key: course_id, dated, known_on.
CREATE TABLE fact_digests (
    course_id VARCHAR NOT NULL, -- The course. Empty in rows that keep a day's total as it was before an upgrade or a deletion.
    dated DATE, -- The day under which the facts are published.
    known_on DATE NOT NULL, -- The first day on which they could bear on a score.
    digest HUGEINT NOT NULL, -- The sum of the hashes of all that a score reads of them.
    daily_activity HUGEINT, -- The same, of those that are published in this table.
    enrolment_history HUGEINT, -- The same, of those that are published in this table.
    deadlines HUGEINT, -- The same, of those that are published in this table.
    student_work HUGEINT -- The same, of those that are published in this table.
);
