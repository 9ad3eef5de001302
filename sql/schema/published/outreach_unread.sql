-- One row per run's date, caseload and fault in the contacts that were handed back.
-- Key: as_of, caseload, message.
CREATE TABLE published.outreach_unread (
    as_of DATE NOT NULL, -- The date of the run.
    caseload VARCHAR, -- The caseload that the rows or the file belong to. NULL if nothing shows it.
    message VARCHAR NOT NULL -- The file, its rows and the remedy, as that caseload's page shows them.
);
