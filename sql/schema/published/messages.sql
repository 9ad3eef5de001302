-- One row per night and student for whom a message was chosen, across all their courses.
-- It has no name, address or text. To send by another channel, take the rows of yesterday that are ready.
-- Key: as_of, student_id.
CREATE TABLE published.messages (
    as_of DATE NOT NULL, -- The date of the run that chose it. It is for the morning after, and no later.
    student_id VARCHAR NOT NULL, -- The student.
    kind VARCHAR NOT NULL, -- Its main point: deadline near, missed work, never began, gone quiet or not yet enrolled.
    state VARCHAR NOT NULL, -- ready; preview, from a run for another date than yesterday; held, since too many in a class would get one; held out, by the trial; sent; uncertain, if it may have gone; deferred or refused by the server; no address; dropped, as no longer right; expired; or, where stillhere does not send, handed over to a CRM or offered to none.
    course_id VARCHAR NOT NULL, -- The course of its main point. message_items has the details.
    channel VARCHAR, -- What was to send it, as set on that night: mail, crm, or NULL for nothing.
    wording VARCHAR, -- a or b, drawn at random where the kind has two templates. Otherwise NULL.
    replayed BOOLEAN NOT NULL, -- True if the run was for another date than yesterday. Real nights and the trial take no account of it.
    trial_name VARCHAR, -- The trial. NULL if the row was recovered after a restore.
    holdout_share DOUBLE, -- The chance that it had of being held out.
    risk_score DOUBLE, -- The student's risk_score in the course.
    p_miss_next DOUBLE -- Their probability of never handing in the next piece of work.
);
