-- After a restore, adds the contacts that only the replaced warehouse had read.
-- Takes: later.
INSERT INTO contact_history BY NAME
FROM later
ANTI JOIN contact_history AS stored
    ON (stored.source, stored.entry, stored.student_id, stored.contacted_on, stored.code)
        IS NOT DISTINCT FROM (later.source, later.entry, later.student_id, later.contacted_on, later.code);

-- A restore reverses other retractions, but it must not make a student callable again.
UPDATE contact_history AS stored SET is_retracted = true
FROM later
WHERE later.is_retracted AND stored.outcome = 'contact again'
    AND (stored.source, stored.student_id, stored.contacted_on, stored.code)
        = (later.source, later.student_id, later.contacted_on, later.code);
