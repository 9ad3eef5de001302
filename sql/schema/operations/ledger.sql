-- One row per part of a derived result, with digests of what it was made from.
-- tasks/warehouse/results.py lists the results.
-- Key: result, part, day.
CREATE TABLE ledger (
    result VARCHAR NOT NULL, -- The result's name.
    part VARCHAR NOT NULL, -- The course, source or other thing that this part is of. Empty if there is none.
    day DATE, -- The part's date, if it has one.
    method VARCHAR NOT NULL, -- A digest of the code and the settings that made it and its parents. Empty once it has been outdated on purpose.
    inputs VARCHAR -- A digest of the data. NULL if time alone can change the part.
);
