-- One row per staged row of any table, with where it came from and what is wrong with it.
CREATE VIEW staged.all_rows AS
SELECT 'assessments' AS table_name, source, file, row, problem FROM staged.assessments
UNION ALL SELECT 'attributes', source, file, row, problem FROM staged.attributes
UNION ALL SELECT 'awards', source, file, row, problem FROM staged.awards
UNION ALL SELECT 'events', source, file, row, problem FROM staged.events
UNION ALL SELECT 'lms_courses', source, file, row, problem FROM staged.lms_courses
UNION ALL SELECT 'lms_enrolments', source, file, row, problem FROM staged.lms_enrolments
UNION ALL SELECT 'lms_links', source, file, row, problem FROM staged.lms_links
UNION ALL SELECT 'lms_users', source, file, row, problem FROM staged.lms_users
UNION ALL SELECT 'marks', source, file, row, problem FROM staged.marks
UNION ALL SELECT 'records', source, file, row, problem FROM staged.records
UNION ALL SELECT 'student_values', source, file, row, problem FROM staged.student_values
UNION ALL SELECT 'submissions', source, file, row, problem FROM staged.submissions
