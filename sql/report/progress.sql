-- One row per caseload on each of the last twelve lists, and one for each whole list, as last measured.
-- Takes: $as_of.
FROM outreach_progress
WHERE as_of <= $as_of
QUALIFY as_of = max(as_of) OVER (PARTITION BY listed_on) AND dense_rank() OVER (ORDER BY listed_on DESC) <= 12
ORDER BY listed_on DESC, caseload NULLS FIRST;
