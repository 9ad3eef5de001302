-- One row: the moment of the read. A start or end that is still to come may yet be moved, so it
-- waits for a later read.
-- Takes: enrolments_held, $newest.
SELECT greatest($newest, max(touched)) AS now FROM enrolments_held
