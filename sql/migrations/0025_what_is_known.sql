ALTER TABLE published.student_scores ADD COLUMN ranks_only BOOLEAN;

-- A run that was given a pass rate noted its assumed level without a warning.
UPDATE published.student_scores
SET ranks_only = level_assumed AND run_id NOT IN (
    SELECT run_id FROM published.data_quality WHERE check_name = 'risk.level' AND status = 'info'
);

ALTER TABLE published.outreach_rules ADD COLUMN uses_score BOOLEAN;
UPDATE published.outreach_rules SET uses_score = in_use OR rule LIKE '%p_fail%';

ALTER TABLE published.withdrawal_summary ADD COLUMN reported_to DATE;
ALTER TABLE published.courses ADD COLUMN gap_days DATE[];
