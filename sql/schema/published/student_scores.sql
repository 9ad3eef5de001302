-- One row per as-of date, course and student enrolled on that date.
-- Key: as_of, course_id, student_id.
CREATE TABLE published.student_scores (
    as_of DATE NOT NULL, -- The scores use all that was known at the end of this local day, and nothing else.
    course_id VARCHAR NOT NULL, -- The course.
    student_id VARCHAR NOT NULL, -- The registrar's id; without a registrar, the platform's user id.
    status VARCHAR NOT NULL, -- scored, has_result, no_lms_account (also while the account is suspended), unenrolled_on_lms (the registrar still lists them), course_not_on_lms or not_fitted. Only scored rows have probabilities and a rank.
    frequency INTEGER, -- Teaching days with any activity.
    recency INTEGER, -- Teaching days up to and including the last active one, or 0.
    duration INTEGER NOT NULL, -- Teaching days observed. Breaks and gaps in the feed do not count. With rolling starts, it and the other counts begin at the student's enrolment.
    days_since_active INTEGER, -- duration less recency.
    clicks BIGINT, -- Clicks from day 0.
    last_active_date DATE, -- The last calendar day with a click, from day 0.
    work_due INTEGER, -- Pieces of work past this student's own deadline, less those excused or not set for them. NULL if the source cannot tell.
    work_missed INTEGER, -- Those of work_due that the student has not handed in.
    p_alive DOUBLE, -- Probability that the student is still taking part.
    p_alive_low DOUBLE, -- Lower end of the 90% interval of p_alive.
    p_alive_high DOUBLE, -- Upper end of the 90% interval of p_alive.
    expected_active_days_14d DOUBLE, -- Expected active days in the next 14 calendar days.
    p_engaged DOUBLE, -- P(alive) under the recipe and threshold that the grid chose. NULL where no course has finished.
    p_withdraw_28d DOUBLE, -- Probability of withdrawing in the next 28 calendar days. NULL without dated withdrawals to learn from.
    p_fail DOUBLE, -- Calibrated probability of ending without a pass. Until a course has finished it comes from the starter model. NULL in a course with rolling starts.
    p_fail_forest DOUBLE, -- The same from the random forest alone. NULL until a course has finished with both activity and results.
    level_assumed BOOLEAN, -- True if there were no past results, so that the class's average p_fail comes from pass_rate under [risk], or from a default.
    ranks_only BOOLEAN, -- True if there were no past results and pass_rate was not set either. The level of p_fail is then a default: go by risk_rank, and do not quote or add up p_fail.
    p_miss_next DOUBLE, -- Probability of never handing in the next piece of work. NULL if none is ahead.
    next_due_on DATE, -- The student's deadline for that piece: the first after as_of that they have not handed in, exams and practice apart.
    risk_score DOUBLE, -- What the rank sorts by: p_fail or, with rolling starts, 1 - p_alive. Rows whose method is cold_start have a rule's score, from 0 to 1.
    risk_rank INTEGER, -- 1 is the student most at risk in the course. A draw, seeded by the course, the date and student_id, settles ties.
    reasons VARCHAR[], -- Up to three plain statements of why the student is at risk.
    topics VARCHAR[], -- The topics that moved p_fail, from the one that raised it most to the one that lowered it most.
    topic_effects DOUBLE[], -- What each of them added to its log-odds, against a typical student. The forest's part is approximate.
    method VARCHAR, -- What produced p_fail and the rank: starter; or else regression, forest, active_days, clicks, missed_work and average_mark, those that count joined by +, the weightiest first; or p_alive, with rolling starts.
    model_version VARCHAR, -- The model behind p_fail, as in model_cards. NULL for the starter.
    run_id VARCHAR NOT NULL -- The run that wrote the row.
);
