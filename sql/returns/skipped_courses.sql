-- One row per course of the registrar's that is not among the courses, as for want of dates.
-- A source's first extract speaks for its past.
-- Takes: $as_of.
SELECT DISTINCT course_id
FROM (FROM history.extracts QUALIFY extract_date <= $as_of OR extract_date = min(extract_date) OVER (PARTITION BY source))
ANTI JOIN courses USING (course_id);
