SELECT DISTINCT course_id, source FROM history.extracts ORDER BY ALL
