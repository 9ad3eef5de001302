-- One row per source and local day with an event by anyone.
-- Key: source, date.
CREATE TABLE source_days (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    date DATE NOT NULL, -- The local day.
    users INTEGER NOT NULL -- Accounts that did something themselves that day, in any course.
);
