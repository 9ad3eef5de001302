-- One row per weekly list, even an empty one.
-- Key: as_of.
CREATE TABLE published.outreach_weeks (
    as_of DATE NOT NULL, -- The date of the run that issued the list.
    week_of DATE NOT NULL, -- The Monday of the week that it is for, which is the week of the morning after as_of.
    replayed BOOLEAN NOT NULL, -- True if made after the event, as by a backfill.
    students INTEGER NOT NULL, -- Students with a score in any course.
    in_cooldown INTEGER NOT NULL, -- Those who meet the rule, and are passed over because they were listed or reached before.
    listed INTEGER NOT NULL, -- Those put on the list.
    waiting INTEGER -- Those for whom there was no place. NULL if the list did not record it.
);
