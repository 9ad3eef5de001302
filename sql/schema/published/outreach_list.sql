-- One row per weekly list and student to contact, across all their courses.
-- Once issued, a row changes only to mark a withdrawal.
-- Key: as_of, student_id.
CREATE TABLE published.outreach_list (
    as_of DATE NOT NULL, -- The date of the run that issued the list.
    student_id VARCHAR NOT NULL, -- The student.
    position INTEGER NOT NULL, -- 1 is the student to contact first. A draw, seeded by the date and student_id, settles ties.
    adviser VARCHAR, -- The adviser's code in the caseload file.
    course_id VARCHAR NOT NULL, -- The course that the student is listed for. The scores below are for it.
    signals VARCHAR[], -- Why now, as one or more of: gone quiet, missed work, missed sessions, marks fell, deadline near, no response, not yet enrolled. NULL if the list did not record them.
    why_now VARCHAR[], -- A sentence for each of the signals.
    came_back VARCHAR, -- Why someone who was listed or reached before is listed again: worse, no answer, not contacted or not yet enrolled. NULL otherwise.
    other_courses VARCHAR[] NOT NULL, -- The student's other scored courses, riskiest first.
    scored_on DATE NOT NULL, -- The scores' date: as_of, or up to 6 days earlier if the course was held.
    stale_data VARCHAR, -- What the scores lack because a source was late, in a sentence. NULL if none was.
    risk_score DOUBLE NOT NULL, -- The student's risk_score in the course.
    risk_change DOUBLE, -- The change in risk_score since the newest scores 7 to 13 days earlier. NULL without scores of the same kind then.
    p_fail DOUBLE, -- Probability of ending without a pass.
    p_withdraw_28d DOUBLE, -- Probability of withdrawing in the next 28 days.
    p_alive DOUBLE, -- Probability that the student is still taking part.
    p_miss_next DOUBLE, -- Probability of never handing in the next piece of work.
    next_due_on DATE, -- That piece's deadline.
    last_active_date DATE, -- The last day with a click in the course.
    last_active_anywhere DATE, -- The last day with a click in any course.
    reasons VARCHAR[], -- Up to three plain statements of why the student is at risk.
    replayed BOOLEAN NOT NULL, -- True if made after the event, as by a backfill. Issued lists and the trial take no account of it.
    withdrawn_on DATE, -- When the student withdrew from course_id, if they since have and the date is known.
    withdrawal_known_on DATE -- When that withdrawal became known. NULL while there is none.
);
