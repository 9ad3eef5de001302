-- One row per student, day and outcome in the contacts files.
-- Key: as_of, student_id, outcome.
CREATE TABLE published.outreach_contacts (
    as_of DATE NOT NULL, -- The day of the contact.
    student_id VARCHAR NOT NULL, -- The student.
    outcome VARCHAR NOT NULL -- reached, no answer, referred or do not contact; or contact again, which lifts that.
);
