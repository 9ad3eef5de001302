-- One row per date and student who could have been listed, or had a message, and did not.
-- It is not published, since it shows who is held out.
-- Key: as_of, subject, student_id.
CREATE TABLE decisions (
    as_of DATE NOT NULL, -- The date of the list or of the night's messages.
    subject VARCHAR NOT NULL, -- list or message.
    student_id VARCHAR NOT NULL, -- The student. One row with an empty id marks that the decisions were made.
    why VARCHAR NOT NULL -- The first thing that ruled them out, as a code.
);
