-- One row per student, course and day with counted activity, up to the latest published date.
-- Key: course_id, student_id, date.
CREATE TABLE published.daily_activity (
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    date DATE NOT NULL, -- The local day, within the course's dates.
    clicks INTEGER NOT NULL -- Counted clicks on that day.
);
