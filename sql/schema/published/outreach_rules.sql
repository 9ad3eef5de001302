-- One row per rule for choosing whom to contact, over the term of weekly lists that `stillhere evaluate` last replayed.
-- Key: as_of, rule.
CREATE TABLE published.outreach_rules (
    as_of DATE NOT NULL, -- The date of the term's last list.
    rule VARCHAR NOT NULL, -- The rule, in words.
    in_use BOOLEAN NOT NULL, -- True for the rule that makes outreach_list.
    uses_score BOOLEAN, -- True if the rule goes by p_fail. False for a simple rule, which needs no model.
    weeks INTEGER NOT NULL, -- Weekly lists replayed.
    capacity INTEGER NOT NULL, -- The most students on each.
    places INTEGER NOT NULL, -- Places that the rule filled.
    students INTEGER NOT NULL, -- Different students whom it listed.
    failing_share DOUBLE, -- Share of the places that went to a student who then failed that course.
    silent_share DOUBLE, -- Share of the places that went to someone silent in it for 28 teaching days.
    in_time INTEGER NOT NULL, -- Students who failed a course, and were listed for it when active there within 14 teaching days. Each counts once.
    in_time_per_100 DOUBLE -- in_time for each 100 places. It stands in for being helped, which only a trial can show.
);
