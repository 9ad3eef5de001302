-- Fills outreach_contacts. An unknown outcome that has left its file gives way to its correction.
DELETE FROM published.outreach_contacts;

INSERT INTO published.outreach_contacts BY NAME
WITH standing AS (
    FROM contact_history
    WHERE NOT is_retracted AND outcome IS DISTINCT FROM 'ignore'
    QUALIFY outcome IS NOT NULL OR content IS NOT NULL
        OR (turn < max(turn) FILTER (outcome IS NOT NULL) OVER (PARTITION BY source, student_id, contacted_on)) IS NOT TRUE
),
days AS (
    SELECT
        contacted_on AS as_of, student_id, coalesce(outcome, 'unknown') AS outcome,
        arg_min(contacted_by, (turn, source, code)) AS contacted_by, max(follow_up_on) AS follow_up_on,
        arg_min(source, (turn, source)) AS source, max(turn) AS last_turn
    FROM standing
    GROUP BY ALL
)
SELECT * EXCLUDE (last_turn), row_number() OVER (PARTITION BY student_id, as_of ORDER BY last_turn, outcome) AS turn
FROM days
ORDER BY as_of, student_id, outcome;
