-- One row per thing that a student was told before $as_of, or would have been but for the trial.
-- Takes: $as_of, $replayed, $first_start.
WITH items AS (
    FROM published.message_items
    SEMI JOIN (
        FROM published.messages
        WHERE ($replayed OR NOT replayed) AND state NOT IN ('held', 'expired', 'dropped')
    ) USING (as_of, student_id)
    WHERE as_of >= $first_start AND as_of < $as_of
)
SELECT course_id, student_id, kind, assessment_id, as_of AS told_on FROM under_todays_ids('items');
