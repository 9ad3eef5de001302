-- Takes: $last_run.
SELECT coalesce(bool_or(ranks_only), false) FROM student_scores WHERE as_of = $last_run
