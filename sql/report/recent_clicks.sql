-- One row per student and active day within the activity strip, which ends on their scores' date.
SELECT students.line, scored_on - date AS days_ago, clicks
FROM daily_activity
INNER JOIN students USING (course_id, student_id)
WHERE date <= scored_on AND date > scored_on - $days;
