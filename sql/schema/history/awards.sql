-- One row per graduation. It stays when a later file lacks it, since a file may list only the newest.
-- Key: source, student_id, date, term.
CREATE TABLE history.awards (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    student_id VARCHAR NOT NULL, -- The student, as the source spells them.
    date DATE, -- The day of the award, where the source says.
    term VARCHAR, -- The term in which they finished, in capitals, where the source says.
    extract_date DATE NOT NULL, -- The date of the first file that listed it.
    read_after BIGINT NOT NULL -- The read that brought it.
);
