-- One row per student, course, signal other than lms, and day on which it recorded them, within the course's dates.
-- These events are part of daily_activity too.
-- Key: course_id, student_id, signal, date.
CREATE TABLE signal_days (
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    signal VARCHAR NOT NULL, -- Such as attendance.
    date DATE NOT NULL, -- The local day, which is also when it became known.
    events INTEGER NOT NULL, -- Counted events. 0 where a register marks the student absent.
    room BIGINT -- For attendance, a fingerprint of the room that first recorded them that day.
);
