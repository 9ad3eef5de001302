SELECT DISTINCT course_id FROM published.student_scores WHERE status = 'scored' ORDER BY course_id
