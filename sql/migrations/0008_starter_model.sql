DROP TABLE forests;
CREATE TABLE risk_models (phase INTEGER, digest VARCHAR, model_version VARCHAR, arrays BLOB);

ALTER TABLE published.student_scores ADD COLUMN p_fail_forest DOUBLE;
ALTER TABLE published.student_scores ADD COLUMN level_assumed BOOLEAN;
ALTER TABLE published.student_scores ADD COLUMN p_miss_next DOUBLE;
ALTER TABLE published.student_scores ADD COLUMN next_due_on DATE;

ALTER TABLE published.model_cards ADD COLUMN method VARCHAR;
UPDATE published.model_metrics SET scorer = 'p_fail' WHERE scorer = 'forest';
