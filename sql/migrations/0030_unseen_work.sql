ALTER TABLE assessments ADD COLUMN is_unseen BOOLEAN DEFAULT false;
