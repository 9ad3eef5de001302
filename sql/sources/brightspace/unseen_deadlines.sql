-- How many deadlines have passed since the day after the newest file of Assignment Submissions.
-- Takes: d2l_pieces, $delivered_at, $read_at.
SELECT count(*) FROM d2l_pieces WHERE is_latest AND is_needed AND due_at BETWEEN $delivered_at + 86400 AND $read_at
