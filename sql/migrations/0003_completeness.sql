CREATE TABLE last_good_tables (
    source VARCHAR, table_name VARCHAR, lms_course_id VARCHAR, course_id VARCHAR, lms_user_id VARCHAR, rows BIGINT
);
