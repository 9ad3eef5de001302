-- One row per account in an activity source, period with one holder, and known student whose id it bore then.
-- Key: source, lms_user_id, from_read, known_until.
CREATE TABLE accounts (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    lms_user_id VARCHAR NOT NULL, -- The source's id for the account.
    from_read BIGINT NOT NULL, -- Unix seconds. Events from then on, and rows read from then on, are this holder's.
    to_read BIGINT NOT NULL, -- The period's last second, which is in the year 9999 while it lasts.
    student_id VARCHAR NOT NULL, -- The student.
    known_until DATE NOT NULL, -- The day on which this id was replaced, or 9999-12-31. A course that had ended keeps it.
    created_on DATE -- When the account was made, where the source says.
);
