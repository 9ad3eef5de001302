-- One row per list so far.
SELECT as_of, week_of, replayed FROM published.outreach_weeks;
