-- After a restore with the warehouse lost, adds the contacts that only the published table still has.
-- Takes: later.
INSERT INTO contact_history BY NAME
SELECT
    source, student_id, as_of AS contacted_on, left(sha256(replace(outcome, ' ', '')), 12) AS code,
    nullif(outcome, 'unknown') AS outcome, contacted_by, follow_up_on, false AS is_retracted,
    (SELECT coalesce(max(turn), 0) FROM contact_history) + row_number() OVER (ORDER BY as_of, turn) AS turn
FROM later
ANTI JOIN contact_history AS stored
    ON stored.student_id = later.student_id AND stored.contacted_on = later.as_of
    AND coalesce(stored.outcome, 'unknown') = later.outcome;
