-- One row per date, kind of message, comparison and outcome, once messages are randomised.
-- Key: as_of, trial_name, kind, comparison, outcome.
CREATE TABLE published.message_effects (
    as_of DATE NOT NULL, -- The outcomes are those known at the end of this day.
    trial_name VARCHAR NOT NULL, -- The trial.
    kind VARCHAR NOT NULL, -- The kind of message.
    comparison VARCHAR NOT NULL, -- a message against none; or, with two wordings, wording a against none, wording b against none, or wording b against a.
    outcome VARCHAR NOT NULL, -- handed_in (the piece that it named), returned (was active in the course) or enrolled (for next term), within 7 days.
    treated INTEGER NOT NULL, -- Messages on the first side of the comparison, delivered or not.
    control INTEGER NOT NULL, -- Those on the second side.
    students INTEGER NOT NULL, -- The students whom they were for.
    treated_mean DOUBLE, -- The share with the outcome on the first side, adjusted for risk and activity beforehand.
    control_mean DOUBLE, -- The same on the second side.
    effect DOUBLE, -- treated_mean less control_mean. NULL with under 10 students on either side.
    low DOUBLE, -- Lower end of its 95% interval, which allows for one student's many messages.
    high DOUBLE, -- Upper end of that interval.
    verdict VARCHAR NOT NULL -- What can be concluded, in a sentence.
);
