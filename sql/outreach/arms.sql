-- One row per id of a student who has entered the trial, with the rule that first chose them.
-- Takes: $trial_name.
SELECT student_id, any_value(held_out) AS held_out, arg_min(rule, as_of) AS rule
FROM under_each_id('trial_entries')
WHERE trial_name = $trial_name
GROUP BY student_id;
