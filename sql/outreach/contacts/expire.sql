-- Deletes the contacts that belong to deleted courses. A request and its lifting hold for any later course too.
-- Takes: spared, $until.
DELETE FROM contact_history
WHERE contacted_on <= $until AND student_id NOT IN (FROM spared)
    AND coalesce(outcome, '') NOT IN ('do not contact', 'contact again');
