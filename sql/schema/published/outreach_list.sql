-- One row per weekly list and student to contact, across all their courses.
-- Once issued, a row changes only to mark a withdrawal.
-- Key: as_of, student_id.
CREATE TABLE published.outreach_list (
    as_of DATE NOT NULL, -- The date of the run that issued the list.
    student_id VARCHAR NOT NULL, -- The student.
    position INTEGER NOT NULL, -- 1 is the student most at risk. Ties break by student_id.
    adviser VARCHAR, -- The adviser's code in the caseload file.
    course_id VARCHAR NOT NULL, -- The course in which the student is most at risk. The scores below are for it.
    other_courses VARCHAR[] NOT NULL, -- The student's other scored courses, riskiest first.
    scored_on DATE NOT NULL, -- The scores' date: as_of, or up to 6 days earlier if the course was held.
    risk_score DOUBLE NOT NULL, -- What the list is sorted by: p_fail, or else the cold-start score.
    risk_change DOUBLE, -- The change in risk_score since the newest scores 7 to 13 days earlier. NULL without scores of the same kind then.
    p_fail DOUBLE, -- Probability of ending without a pass.
    p_withdraw_28d DOUBLE, -- Probability of withdrawing in the next 28 days.
    p_alive DOUBLE, -- Probability that the student is still taking part.
    last_active_date DATE, -- The last day with a click.
    reasons VARCHAR[], -- Up to three plain statements of why the student is at risk.
    replayed BOOLEAN NOT NULL, -- True if made after the event, as by a backfill. It counts for neither the cooldown nor the trial.
    withdrawn_on DATE, -- When the student withdrew from course_id, if they since have and the date is known.
    withdrawal_known_on DATE -- When that withdrawal became known. NULL while there is none.
);
