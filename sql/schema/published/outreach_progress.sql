-- One row per night, list issued in the four weeks up to it, and caseload. A list's last row is final.
-- A contact counts from the list's date for 14 days, or until the student is listed again.
-- Key: as_of, listed_on, caseload.
CREATE TABLE published.outreach_progress (
    as_of DATE NOT NULL, -- The date of the run.
    listed_on DATE NOT NULL, -- The list's as_of.
    week_of DATE NOT NULL, -- The Monday of the list's week.
    caseload VARCHAR, -- The caseload, or unassigned. NULL for the whole list.
    listed INTEGER NOT NULL, -- Students on the list.
    tried INTEGER NOT NULL, -- Those with a contact of any outcome.
    reached INTEGER NOT NULL, -- Those reached or referred.
    days_to_try DOUBLE, -- Median days to the first try, where the morning after listed_on is 0.
    days_to_reach DOUBLE, -- The same, until they were reached.
    active_since INTEGER NOT NULL -- Students who were active in their listed course within 14 days of the list, whether or not anyone reached them.
);
