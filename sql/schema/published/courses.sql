-- One row per course that had started by the latest published date.
-- Key: course_id.
CREATE TABLE published.courses (
    course_id VARCHAR NOT NULL, -- One offering of a module.
    module VARCHAR NOT NULL, -- What it is an offering of.
    term VARCHAR, -- Its term, where its code names one.
    start_date DATE NOT NULL, -- Day 0.
    end_date DATE, -- Its last day. NULL if it has rolling starts.
    break_days DATE[] NOT NULL, -- The days in its declared breaks.
    gap_days DATE[], -- The days, up to the latest published date, on which a feed of activity that it relies on was down.
    closed_on DATE, -- The day on which it was cancelled or given another code. NULL if it was not.
    title VARCHAR -- The registrar's title for it, or else the platform's. NULL unless titles is on under [report].
);
