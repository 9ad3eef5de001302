-- One row per id that its person has exchanged for a newer one. Its loss from an extract is no loss.
SELECT student_id FROM people QUALIFY position < max(position) OVER (PARTITION BY person_id)
    AND count(*) FILTER (student_id IN (SELECT student_id FROM history.records)) OVER (PARTITION BY person_id) > 1
