-- One row per finished course, recipe, week and threshold: how well P(alive) then foretold failing.
-- Only students who were still enrolled that week are judged. A course keeps its newest search.
-- Key: course_id, recipe, week, threshold.
CREATE TABLE published.grid_results (
    as_of DATE NOT NULL, -- The day from which the results used here were known.
    course_id VARCHAR NOT NULL, -- The course.
    recipe VARCHAR NOT NULL, -- What counts as an event: active_days, or the paper's clicks.
    week INTEGER NOT NULL, -- The teaching week, from 1.
    duration INTEGER NOT NULL, -- T: the teaching days observed by the end of that week.
    threshold INTEGER NOT NULL, -- X: a day is active when its clicks exceed this.
    students INTEGER NOT NULL, -- Students judged.
    failures INTEGER NOT NULL, -- Those of them who ended without a pass.
    recall DOUBLE NOT NULL, -- Of the students who went on to fail, the share with P(alive) under 0.5.
    precision DOUBLE, -- Of the students with P(alive) under 0.5, the share who went on to fail. NULL if there were none.
    share_flagged DOUBLE NOT NULL, -- The share of students with P(alive) under 0.5. Flagging everyone gives a recall of 1.
    auroc DOUBLE NOT NULL, -- The chance that a student who failed had a lower P(alive) than one who passed.
    top_recall DOUBLE NOT NULL, -- Recall when a fixed share of the class, by default the lowest fifth, is flagged.
    top_precision DOUBLE NOT NULL, -- Precision when that fixed share is flagged.
    early_recall DOUBLE NOT NULL, -- top_recall above chance, times the share of the course still to run. The default rule takes the highest.
    converged BOOLEAN NOT NULL -- Whether the cell's fit ended at an optimum.
);
