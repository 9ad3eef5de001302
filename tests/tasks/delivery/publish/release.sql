-- The tables and the view that release 0.1.0 made in PostgreSQL, as pg_dump gives them.
CREATE TABLE stillhere.course_fits (as_of date, course_id text, model text, parameters jsonb, standard_errors jsonb,
    unidentified text[], log_likelihood double precision, log_evidence double precision, method text, converged boolean,
    students integer, note text);
CREATE TABLE stillhere.courses (course_id text, module text, term text, start_date date, end_date date, break_days
    date[]);
CREATE TABLE stillhere.daily_activity (course_id text, student_id text, date date, clicks integer);
CREATE TABLE stillhere.data_quality (run_id text, as_of date, check_name text, status text, source text, course_id text,
    rows bigint, message text);
CREATE TABLE stillhere.dropout_curves (as_of date, course_id text, day integer, is_forecast boolean, at_risk integer,
    withdrawals integer, kaplan_meier double precision, survival double precision, survival_low double precision,
    survival_high double precision, hazard double precision, hazard_low double precision, hazard_high double precision);
CREATE TABLE stillhere.fairness_audit (model_version text, as_of date, attribute text, group_name text, metric text,
    value double precision, low double precision, high double precision, students integer);
CREATE TABLE stillhere.feature_correlations (model_version text, as_of date, first_label text, second_label text,
    correlation double precision);
CREATE TABLE stillhere.feature_importance (model_version text, as_of date, kind text, feature text, label text,
    importance double precision);
CREATE TABLE stillhere.grid_choice (as_of date, module text, rule text, recipe text, threshold integer, recommended_week
    integer, courses integer, recall double precision, "precision" double precision, share_flagged double precision,
    auroc double precision, top_recall double precision, top_precision double precision, early_recall double precision,
    log_evidence double precision, log_evidence_error double precision, sample_size integer);
CREATE TABLE stillhere.grid_posteriors (as_of date, module text, course_id text, quantity text, example text, mode
    double precision, low double precision, high double precision, draws real[]);
CREATE TABLE stillhere.grid_results (as_of date, course_id text, recipe text, week integer, duration integer, threshold
    integer, students integer, failures integer, recall double precision, "precision" double precision, share_flagged
    double precision, auroc double precision, top_recall double precision, top_precision double precision, early_recall
    double precision, converged boolean);
CREATE TABLE stillhere.runs (run_id text, command text, as_of date, status text, started_at timestamp without time zone,
    finished_at timestamp without time zone, courses integer, students integer, message text, code_version text,
    settings_hash text, watermarks jsonb, model_versions text[], stage_seconds jsonb);
CREATE TABLE stillhere.student_scores (as_of date, course_id text, student_id text, status text, frequency integer,
    recency integer, duration integer, days_since_active integer, clicks bigint, last_active_date date, p_alive double
    precision, p_alive_low double precision, p_alive_high double precision, expected_active_days_14d double precision,
    p_engaged double precision, p_withdraw_28d double precision, p_fail double precision, risk_score double precision,
    risk_rank integer, reasons text[], method text, model_version text, run_id text);
CREATE VIEW stillhere.latest_scores AS WITH latest_run AS (SELECT GREATEST((SELECT max(student_scores.as_of) AS max FROM
    stillhere.student_scores), (SELECT max(runs.as_of) AS max FROM stillhere.runs WHERE ((runs.command = ANY
    (ARRAY['run'::text, 'backfill'::text])) AND (runs.status = ANY (ARRAY['succeeded'::text, 'held'::text]))))) AS
    as_of), last_scored AS (SELECT courses.course_id, latest_run.as_of AS latest_run, (SELECT max(scores_1.as_of) AS max
    FROM stillhere.student_scores scores_1 WHERE (scores_1.course_id = courses.course_id)) AS as_of FROM
    (stillhere.courses JOIN latest_run ON ((courses.end_date >= latest_run.as_of)))), dates AS MATERIALIZED (SELECT
    last_scored.course_id, last_scored.latest_run, last_scored.as_of, (SELECT max(scores_1.as_of) AS max FROM
    stillhere.student_scores scores_1 WHERE ((scores_1.course_id = last_scored.course_id) AND ((scores_1.as_of >=
    (last_scored.as_of - 13)) AND (scores_1.as_of <= (last_scored.as_of - 7))))) AS week_before FROM last_scored),
    recent AS NOT MATERIALIZED (SELECT student_scores.as_of, student_scores.course_id, student_scores.student_id,
    student_scores.status, student_scores.frequency, student_scores.recency, student_scores.duration,
    student_scores.days_since_active, student_scores.clicks, student_scores.last_active_date, student_scores.p_alive,
    student_scores.p_alive_low, student_scores.p_alive_high, student_scores.expected_active_days_14d,
    student_scores.p_engaged, student_scores.p_withdraw_28d, student_scores.p_fail, student_scores.risk_score,
    student_scores.risk_rank, student_scores.reasons, student_scores.method, student_scores.model_version,
    student_scores.run_id FROM stillhere.student_scores WHERE (student_scores.as_of >= (SELECT (min(last_scored.as_of) -
    13) FROM last_scored))) SELECT scores.as_of, scores.course_id, scores.student_id, scores.status, scores.frequency,
    scores.recency, scores.duration, scores.days_since_active, scores.clicks, scores.last_active_date, scores.p_alive,
    scores.p_alive_low, scores.p_alive_high, scores.expected_active_days_14d, scores.p_engaged, scores.p_withdraw_28d,
    scores.p_fail, scores.risk_score, scores.risk_rank, scores.reasons, scores.method, scores.model_version,
    scores.run_id, (dates.latest_run - scores.as_of) AS days_stale, earlier.as_of AS compared_with, (scores.p_alive -
    earlier.p_alive) AS p_alive_change, (scores.p_withdraw_28d - earlier.p_withdraw_28d) AS p_withdraw_28d_change,
    (scores.p_fail - earlier.p_fail) AS p_fail_change, (scores.risk_rank - earlier.risk_rank) AS risk_rank_change FROM
    ((dates JOIN recent scores ON (((scores.course_id = dates.course_id) AND (scores.as_of = dates.as_of)))) LEFT JOIN
    recent earlier ON (((earlier.course_id = dates.course_id) AND (earlier.as_of = dates.week_before) AND
    (earlier.student_id = scores.student_id))));
CREATE TABLE stillhere.model_calibration (model_version text, as_of date, band integer, students integer, predicted
    double precision, observed double precision, low double precision, high double precision);
CREATE TABLE stillhere.model_cards (model_version text, as_of date, progress double precision, training_courses text[],
    students integer, failures integer, features text[], settings jsonb, validation text, calibration_slope double
    precision, card text);
CREATE TABLE stillhere.model_metrics (model_version text, as_of date, validation text, scorer text, week integer, metric
    text, value double precision, low double precision, high double precision, students integer);
CREATE TABLE stillhere.outreach_contacts (as_of date, student_id text);
CREATE TABLE stillhere.outreach_effects (as_of date, trial_name text, outcome text, listed integer, held_out integer,
    listed_mean double precision, held_out_mean double precision, effect double precision, low double precision, high
    double precision, verdict text);
CREATE TABLE stillhere.outreach_list (as_of date, student_id text, "position" integer, adviser text, course_id text,
    other_courses text[], scored_on date, risk_score double precision, risk_change double precision, p_fail double
    precision, p_withdraw_28d double precision, p_alive double precision, last_active_date date, reasons text[],
    replayed boolean, withdrawn_on date, withdrawal_known_on date);
CREATE TABLE stillhere.outreach_weeks (as_of date, week_of date, replayed boolean, students integer, in_cooldown
    integer, listed integer);
CREATE TABLE stillhere.result_groups (model_version text, as_of date, dimension text, group_name text, "position"
    integer, students integer, fail_share double precision, clicks_low double precision, clicks_median double precision,
    clicks_high double precision);
CREATE TABLE stillhere.student_posteriors (as_of date, course_id text, student_id text, recipe text, week integer,
    threshold integer, mode double precision, low double precision, high double precision, draws real[]);
CREATE TABLE stillhere.withdrawal_forecast (as_of date, course_id text, week integer, week_start date, expected double
    precision, expected_low integer, expected_high integer, cumulative double precision, cumulative_low integer,
    cumulative_high integer, hazard double precision, is_peak boolean);
CREATE TABLE stillhere.withdrawal_models (as_of date, course_id text, model text, fitted_to text, parameter_count
    integer, log_likelihood double precision, aic double precision, bic double precision, km_distance double precision,
    median_day double precision, leavers_median_day double precision, converged boolean);
CREATE TABLE stillhere.withdrawal_summary (as_of date, course_id text, finished boolean, students integer, withdrawals
    integer, never_started integer, undated integer, fitted_to text, borrowed_from text, level double precision,
    km_distance double precision, median_day integer, leavers_median_day integer, note text);

CREATE TABLE stillhere._digests (table_name text PRIMARY KEY, layout text NOT NULL, digests jsonb NOT NULL);
INSERT INTO stillhere._digests
SELECT relname, 'of 0.1.0', '{}'
FROM pg_class
WHERE relnamespace = 'stillhere'::regnamespace AND relkind IN ('r', 'v') AND relname <> '_digests';
