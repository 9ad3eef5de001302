-- One row per student and day on which the contacts file says that someone reached them.
-- Key: as_of, student_id.
CREATE TABLE published.outreach_contacts (
    as_of DATE NOT NULL, -- The day of the contact.
    student_id VARCHAR NOT NULL -- The student.
);
