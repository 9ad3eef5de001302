-- The run whose output is being published. Run ids begin with their time.
SELECT max(run_id) FROM published.runs;
