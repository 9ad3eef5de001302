-- One row per id of each student who has a real message of $as_of that was not held.
-- Takes: $as_of.
SELECT student_id FROM under_each_id('published.messages') WHERE as_of = $as_of AND NOT replayed AND state <> 'held';
