-- One row per student, day and outcome of a contact.
-- Key: as_of, student_id, outcome.
CREATE TABLE published.outreach_contacts (
    as_of DATE NOT NULL, -- The day of the contact.
    student_id VARCHAR NOT NULL, -- The student.
    outcome VARCHAR NOT NULL, -- reached, no answer, referred or do not contact; contact again, which lifts that; or unknown, which keeps the student off the list until it is mapped.
    contacted_by VARCHAR, -- The staff code of who made it, if that is known.
    follow_up_on DATE, -- When they meant to get in touch again.
    source VARCHAR NOT NULL, -- The source that first gave it, or web.
    turn INTEGER NOT NULL -- Its place among the student's contacts of that day, from 1.
);
