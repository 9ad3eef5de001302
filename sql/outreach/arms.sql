-- One row per student who has entered the trial.
SELECT DISTINCT student_id, held_out FROM trial_entries WHERE trial_name = $trial_name;
