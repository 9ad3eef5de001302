-- One row per course and date that has scores, with the date that a week's change is measured from.
-- Key: course_id, as_of.
CREATE VIEW published.compared_dates AS
SELECT
    course_id, -- The course.
    as_of, -- The date.
    week_before : max(as_of) OVER earlier -- The course's newest date with scores 7 to 13 days earlier. NULL if it has none.
FROM (SELECT DISTINCT course_id, as_of FROM student_scores) AS scored
WINDOW earlier AS (
    PARTITION BY course_id
    ORDER BY as_of - DATE '1970-01-01' RANGE BETWEEN 13 PRECEDING AND 7 PRECEDING
);
