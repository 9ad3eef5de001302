-- One row per module with a finished course, and one with no module for all finished courses together.
-- The measures are means over those courses' students, each course at its nearest threshold. Only the newest choice is kept.
-- Key: module.
CREATE TABLE published.grid_choice (
    as_of DATE NOT NULL, -- The day from which the results used here were known.
    module VARCHAR, -- The module. NULL marks the choice on all courses, which a module with no finished course uses.
    rule VARCHAR NOT NULL, -- How the cell was chosen: early_recall or paper.
    recipe VARCHAR NOT NULL, -- The recipe behind p_engaged.
    threshold INTEGER NOT NULL, -- The threshold X behind p_engaged.
    recommended_week INTEGER NOT NULL, -- The teaching week at whose end to intervene.
    courses INTEGER NOT NULL, -- The finished courses that have this week.
    recall DOUBLE NOT NULL, -- Of the students who went on to fail, the share with P(alive) under 0.5.
    precision DOUBLE, -- Of the students with P(alive) under 0.5, the share who went on to fail. NULL if there were none.
    share_flagged DOUBLE NOT NULL, -- The share of students with P(alive) under 0.5. Flagging everyone gives a recall of 1.
    auroc DOUBLE NOT NULL, -- The chance that a student who failed had a lower P(alive) than one who passed.
    top_recall DOUBLE NOT NULL, -- Recall when a fixed share of the class, by default the lowest fifth, is flagged.
    top_precision DOUBLE NOT NULL, -- Precision when that fixed share is flagged.
    early_recall DOUBLE NOT NULL, -- top_recall above chance, times the share of the course still to run. The default rule takes the highest.
    log_evidence DOUBLE NOT NULL, -- The log of the marginal likelihood of a pooled sample of students at this cell, from importance sampling.
    log_evidence_error DOUBLE NOT NULL, -- Its standard error.
    sample_size INTEGER NOT NULL -- Students in that sample.
);
