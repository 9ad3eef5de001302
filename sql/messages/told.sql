-- One row per thing that a student was told before $as_of, or would have been but for the trial.
-- Once a site $sends, what was chosen while it did not was never told.
-- Takes: $sends, $as_of, $replayed, $first_start.
WITH items AS (
    FROM published.message_items
    SEMI JOIN (
        FROM published.messages
        WHERE ($replayed OR NOT replayed) AND state NOT IN ('held', 'expired', 'dropped', 'no address')
            AND (channel IS NOT NULL OR state IN ('sent', 'uncertain') OR NOT $sends)
    ) USING (as_of, student_id)
    WHERE as_of >= $first_start AND as_of < $as_of
)
SELECT course_id, student_id, kind, assessment_id, next_term, as_of AS told_on FROM under_todays_ids('items');
