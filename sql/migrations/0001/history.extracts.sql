-- One row per course in each of a registrar's extracts.
CREATE TABLE history.extracts (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    course_id VARCHAR NOT NULL, -- The course.
    extract_date DATE NOT NULL, -- The extract's date.
    rows INTEGER NOT NULL -- Its rows for the course, duplicates and bad rows included.
);
