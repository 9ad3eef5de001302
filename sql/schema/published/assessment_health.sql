-- One row per as-of date and piece of a running course's work that is past its deadline, and that somebody has done.
-- A usual rate is that of the matching pieces of earlier offerings, as many days after their deadlines.
-- Key: as_of, course_id, assessment_id.
CREATE TABLE published.assessment_health (
    as_of DATE NOT NULL, -- The row uses what was known at the end of this day.
    course_id VARCHAR NOT NULL, -- The course.
    assessment_id VARCHAR NOT NULL, -- The piece of work.
    kind VARCHAR NOT NULL, -- assignment, quiz or exam.
    due_on DATE NOT NULL, -- The class's deadline.
    students INTEGER NOT NULL, -- Students with an account who were set it, and were enrolled when their own deadline passed.
    missed INTEGER NOT NULL, -- How many of them have not handed it in.
    never_active_again INTEGER, -- How many of those have not been active in the course since their deadline. NULL where course_health has no active_week.
    lost_here INTEGER, -- How many of those it is the first such piece for. Each student counts once in a course.
    offerings INTEGER NOT NULL, -- Earlier terms with a matching piece: one of the same kind, due within a week of the same teaching day.
    usual_missed_rate DOUBLE, -- missed as a share of students, in those pieces.
    usual_never_active_rate DOUBLE, -- The same for never_active_again.
    usual_lost_rate DOUBLE, -- The same for lost_here.
    missed_p DOUBLE, -- The probability that so many more than usual would miss it in an unchanged course. NULL for three days after the deadline, and for work that most usually skip.
    flagged BOOLEAN NOT NULL -- Whether that is beyond chance, given how many pieces the course has.
);
