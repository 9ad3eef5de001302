-- One row per student whose last choice was to have no messages.
-- Takes: ids.
SELECT coalesce(newest_id, student_id) AS student_id, true AS is_off
FROM message_choices
LEFT JOIN ids USING (student_id)
GROUP BY 1
HAVING NOT arg_max(is_on, made_at);
