-- One row per course in each of a registrar's extracts.
-- Key: source, course_id, extract_date.
CREATE TABLE history.extracts (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    course_id VARCHAR NOT NULL, -- The course.
    extract_date DATE NOT NULL, -- The extract's date.
    module VARCHAR, -- Its subject and number, where they come in columns of their own.
    term VARCHAR, -- Its term, where that does.
    section VARCHAR, -- Its section, where that does.
    class_number VARCHAR, -- The section's number within the term, where that does.
    start_date DATE, -- The course's first day, where the registrar says.
    end_date DATE, -- Its last day, likewise.
    made_on DATE NOT NULL, -- The same, but for a first extract revised that very day, whose extract_date is a day back.
    rows INTEGER NOT NULL, -- Its rows for the course, duplicates and bad rows included.
    file VARCHAR -- The file that listed the course, or the first of several.
);
