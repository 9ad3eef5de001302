-- One row per enrolment that never began, has long stopped, has no account or was unenrolled by the platform, for the registrar. Each is listed once for each spell of silence.
-- Key: as_of, course_id, student_id.
CREATE TABLE published.enrolment_checks (
    as_of DATE NOT NULL, -- The date of the run that issued the list, as in outreach_weeks.
    student_id VARCHAR NOT NULL, -- The student.
    course_id VARCHAR NOT NULL, -- The course.
    reason VARCHAR NOT NULL, -- never began (no activity in over 7 teaching days), stopped (none in the last 21), no account (on the learning platform, or a suspended one), or unenrolled (by the platform).
    note VARCHAR NOT NULL, -- The reason in a sentence, which also says whether they are active in another course.
    enrolled_on DATE NOT NULL, -- The day of enrolment.
    silent_days INTEGER NOT NULL, -- Teaching days since their last activity in the course; with none, since their last work; or else since they joined it.
    last_active_date DATE, -- The last day with a click in the course.
    last_active_anywhere DATE, -- The last day with a click in any course.
    other_courses VARCHAR[] NOT NULL, -- The student's other scored courses, riskiest first.
    p_fail DOUBLE, -- Probability of ending the course without a pass.
    do_not_contact BOOLEAN NOT NULL, -- True if the student had asked not to be contacted.
    replayed BOOLEAN NOT NULL -- True if made after the event, as by a backfill.
);
