-- One row: whether any pass was known by $as_of.
-- Takes: $as_of.
SELECT EXISTS (FROM enrolments WHERE passed AND known_from <= $as_of);
