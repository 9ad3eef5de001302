-- Takes back a source's contacts of one day, for some students' ids or for all, with their copies in other sources.
-- It gives one row for each contact, with its entry in the web server's store.
-- Takes: $source, $day, $student_ids.
UPDATE contact_history AS stored SET is_retracted = true
WHERE contacted_on = $day AND NOT is_retracted AND EXISTS (
    FROM contact_history AS named
    WHERE named.source = $source AND named.contacted_on = $day AND NOT named.is_retracted
        AND coalesce(list_contains($student_ids::VARCHAR[], named.student_id), true)
        AND named.student_id = stored.student_id AND named.outcome IS NOT DISTINCT FROM stored.outcome
)
RETURNING outcome, entry;
