-- One row per stretch of days on which a source has no event by anyone, and should have.
CREATE TABLE outages (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    kind VARCHAR NOT NULL, -- purge, before its first event; gap; or quiet, which may be no fault.
    first_day DATE NOT NULL, -- The first silent day.
    last_day DATE NOT NULL, -- The last, or 9999-12-31 if the silence has not ended.
    grace_days INTEGER -- How many silent days pass before its courses are held. NULL for never.
);
