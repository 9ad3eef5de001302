-- One row per course and calendar day, from day 0 to its last day or, with rolling starts, to over a year ahead.
-- Days that have not been loaded yet look like a gap, so is_gap and teaching_day mean something
-- only up to the as-of date. Use planned_day to look ahead.
-- Key: course_id, date.
CREATE TABLE course_days (
    course_id VARCHAR NOT NULL, -- The course.
    date DATE NOT NULL, -- The local day.
    is_break BOOLEAN NOT NULL, -- Whether it lies in a declared break.
    is_gap BOOLEAN NOT NULL, -- Whether a feed of activity that the course relies on was down.
    planned_day INTEGER NOT NULL, -- Days up to and including this one, less breaks.
    teaching_day INTEGER NOT NULL -- The same, less gaps too: the duration T as of this day.
);
