-- One row per evaluation date and outcome of the randomised hold-out.
-- Key: as_of, trial_name, rule, outcome.
CREATE TABLE published.outreach_effects (
    as_of DATE NOT NULL, -- The outcomes are those known at the end of this day.
    trial_name VARCHAR NOT NULL, -- The trial.
    rule VARCHAR NOT NULL, -- The rule that first chose these students: in time, which is the current rule, or highest risk.
    outcome VARCHAR NOT NULL, -- active_days_28d, withdrew_28d or passed, in the course that the student was chosen for.
    listed INTEGER NOT NULL, -- Listed students whose outcome is known.
    held_out INTEGER NOT NULL, -- Held-out students whose outcome is known.
    listed_mean DOUBLE, -- The listed students' mean, adjusted for risk and activity at entry.
    held_out_mean DOUBLE, -- The same for the held-out students.
    effect DOUBLE, -- listed_mean less held_out_mean. NULL with under 10 students in either group.
    low DOUBLE, -- Lower end of the 95% interval of the effect.
    high DOUBLE, -- Upper end of the 95% interval of the effect.
    verdict VARCHAR NOT NULL -- What can be concluded, in a sentence.
);
