-- Takes: $as_of.
SELECT
    (SELECT count(*) FROM outreach_list WHERE as_of = $as_of),
    (SELECT count(*) FROM enrolment_checks WHERE as_of = $as_of);
