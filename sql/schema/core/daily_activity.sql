-- One row per student, course and day with counted activity, from 28 days before day 0 to the end.
-- It holds everyone who is ever enrolled, so join it to the enrolments known as of the date.
-- Key: course_id, student_id, date.
CREATE TABLE daily_activity (
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The student.
    date DATE NOT NULL, -- The local day, which is also when it became known.
    clicks INTEGER NOT NULL, -- All counted clicks.
    objects INTEGER NOT NULL, -- Distinct pages and activities visited, told apart by their ids modulo 64.
    home_clicks INTEGER NOT NULL, -- Clicks on the course's front page.
    content_clicks INTEGER NOT NULL, -- Clicks on teaching material.
    forum_clicks INTEGER NOT NULL, -- Clicks in forums and other shared spaces.
    quiz_clicks INTEGER NOT NULL, -- Clicks in quizzes.
    assignment_clicks INTEGER NOT NULL -- Clicks in assignments.
);
