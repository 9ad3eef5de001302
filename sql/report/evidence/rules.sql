-- One row per rule for choosing whom to contact, as last replayed. Ours comes first.
-- Takes: $as_of.
FROM outreach_rules WHERE as_of <= $as_of AND places > 0 ORDER BY in_use DESC, rule;
