-- One row per faculty and course that concerns it: it has the most students there, or at least $stake.
-- Where a course's roll names no faculty, the student's record of their last term to have begun may.
-- Takes: enrolled, $stake, $as_of.
WITH records AS (
    SELECT student_id, arg_max(faculty, term_start) AS on_record
    FROM student_terms
    SEMI JOIN (FROM enrolled WHERE faculty IS NULL) USING (student_id)
    WHERE term_start <= $as_of
    GROUP BY student_id
)
SELECT coalesce(faculty, on_record) AS whose, course_id
FROM enrolled
LEFT JOIN records USING (student_id)
WHERE whose IS NOT NULL
GROUP BY whose, course_id
QUALIFY count(*) >= least($stake, max(count(*)) OVER (PARTITION BY course_id))
