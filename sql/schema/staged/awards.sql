-- One row per graduation, as the source states it.
-- Key: source, student_id, date, term.
CREATE TABLE staged.awards (
    source VARCHAR, -- The source's name in the settings.
    file VARCHAR, -- The file, or the table of a database.
    row BIGINT, -- Its row in the file, or its id in the database.
    problem VARCHAR, -- Why the row cannot be used. NULL for a good row.
    student_id VARCHAR, -- The student.
    date DATE, -- The day of the award, where the source says.
    term VARCHAR, -- The term in which they finished, in capitals, where the source says.
    extract_date DATE -- The date in the file's name, or else the day before it was read.
);
