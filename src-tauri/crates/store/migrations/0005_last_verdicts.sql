-- A call is judged again when a person edits it, and when the settings change while it waits.
-- These hold the last verdict, or null if there was only one.
ALTER TABLE decisions ADD COLUMN last_request TEXT;
ALTER TABLE decisions ADD COLUMN last_judgement TEXT;

UPDATE decisions SET last_request = last.json -> '$.request', last_judgement = last.json -> '$.judgement'
FROM (
    SELECT run, json ->> '$.call' AS call, json, max(seq)
    FROM events
    WHERE run IN (SELECT run FROM decisions WHERE asked)
        AND instr(json, '"policy_verdict"') AND json_valid(json) AND json ->> '$.type' = 'policy_verdict'
    GROUP BY 1, 2
    HAVING count(*) > 1
) AS last
WHERE decisions.run = last.run AND decisions.call = last.call;
