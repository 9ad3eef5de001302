-- One row per score or forecast that a night had published, and that a later run changed or removed.
-- A row that came out the same has none. Each student's first row for a date is as it was issued.
-- Key: as_of, table_name, course_id, student_id, row_key, replaced_by.
CREATE TABLE published.replaced_rows (
    as_of DATE NOT NULL, -- The row's date.
    table_name VARCHAR NOT NULL, -- Its table, such as student_scores.
    course_id VARCHAR, -- Its course, if it has one.
    student_id VARCHAR, -- Its student, if it has one.
    row_key VARCHAR NOT NULL, -- The rest of its table's key.
    issued_by VARCHAR NOT NULL, -- The nightly run that published it.
    replaced_by VARCHAR NOT NULL, -- The run that changed it.
    earlier JSON -- The values that it had, less its key. NULL if a student had no row until then.
);
