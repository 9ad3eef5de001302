-- Takes the titles out of the sentences that quote them as tasks/features/titles.py does.
CREATE OR REPLACE TEMP MACRO untitled(sentences) AS
    list_transform(sentences, lambda sentence: regexp_replace(sentence, ' \((latest: )?“[^”]*”\)', '', 'g'));
UPDATE published.student_scores SET reasons = untitled(reasons) WHERE reasons <> untitled(reasons);
UPDATE published.outreach_list SET reasons = untitled(reasons), why_now = untitled(why_now);
UPDATE published.outreach_reasons SET why_now = untitled(why_now);
UPDATE published.replaced_rows SET earlier = regexp_replace(earlier, ' \((latest: )?“[^”]*”\)', '', 'g') WHERE contains(earlier, '“');
