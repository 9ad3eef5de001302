-- One row per id of each student who is late in enrolling on $as_of, with the term.
-- Takes: $as_of.
WITH late AS (
    FROM published.return_scores WHERE as_of = $as_of AND not_yet_enrolled
)
SELECT student_id, min(next_term) AS not_enrolled_for FROM under_each_id('late') GROUP BY student_id;
