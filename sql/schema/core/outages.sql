-- One row per stretch of days on which a source shows nobody doing anything, and should.
-- Key: source, first_day.
CREATE TABLE outages (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    kind VARCHAR NOT NULL, -- gap; or before its first event, a purge or a late start that may be one.
    first_day DATE NOT NULL, -- The first day on which silence was no longer plausible.
    last_day DATE NOT NULL -- The last silent day, or 9999-12-31 if the silence has not ended.
);
