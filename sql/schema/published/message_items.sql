-- One row per message and course that it speaks of, and one more if it speaks of next term.
-- Key: as_of, student_id, place.
CREATE TABLE published.message_items (
    as_of DATE NOT NULL, -- The message's date.
    student_id VARCHAR NOT NULL, -- The student.
    place INTEGER NOT NULL, -- 1 is the main point, which has the one thing to do.
    kind VARCHAR NOT NULL, -- As in messages.
    course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR, -- The piece of work that was missed, or else the next one, as in deadlines. NULL if none is known.
    due_on DATE, -- The student's deadline for it.
    next_term VARCHAR, -- The term that they have not enrolled for. NULL for any other kind.
    last_active_date DATE -- Their last day with a click in the course.
);
