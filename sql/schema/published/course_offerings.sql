-- One row per as-of date, running course and offering that course_health sets it beside, itself included.
-- The sections of an earlier term are pooled.
-- Key: as_of, course_id, terms_ago.
CREATE TABLE published.course_offerings (
    as_of DATE NOT NULL, -- The row uses what was known at the end of this day.
    course_id VARCHAR NOT NULL, -- The running course.
    terms_ago INTEGER NOT NULL, -- 0 for the course itself, 1 for its last offering, and so on up to 4.
    offering VARCHAR NOT NULL, -- The offering's term or, with none, its course_id.
    start_date DATE NOT NULL, -- Its day 0.
    students INTEGER NOT NULL, -- Its students, those who withdrew included.
    withdrawn_rate DOUBLE, -- The share who had withdrawn by the running course's reported_day. NULL if most of its withdrawals have no date.
    withdrawn_by_week DOUBLE[], -- The share who had withdrawn before day 0, and by the end of each teaching week that has been reported.
    active_rate DOUBLE, -- The share who were active in the running course's active_week.
    fail_rate DOUBLE, -- The share who ended without a pass. NULL for the course itself, or without results.
    dfw_rate DOUBLE -- The same with those who passed with a D or an E.
);
