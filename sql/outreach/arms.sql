-- One row per student who has entered the trial, with the rule that first chose them.
SELECT student_id, any_value(held_out) AS held_out, arg_min(rule, as_of) AS rule
FROM trial_entries
WHERE trial_name = $trial_name
GROUP BY student_id;
