-- One row per real message that is waiting, or is the last night's.
-- Takes: $as_of.
SELECT as_of, student_id, state
FROM messages
WHERE NOT replayed AND (state IN ('ready', 'deferred') OR as_of = $as_of);
