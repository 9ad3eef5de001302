-- One row per time that a student turned messages off or on. Their last one stands.
-- Key: student_id, made_at.
CREATE TABLE published.message_choices (
    as_of DATE NOT NULL, -- The local day.
    student_id VARCHAR NOT NULL, -- The student.
    made_at TIMESTAMP NOT NULL, -- The time, in UTC.
    is_on BOOLEAN NOT NULL -- False if they want no messages.
);
