UPDATE history.lms_users SET student_id = NULL WHERE source IN (SELECT source FROM staged.lms_users)
