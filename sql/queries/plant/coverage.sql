-- For how many heats and samples does each process step have values?
WITH held AS (
    SELECT p.step, m.level, m.owner_id, COUNT(*) AS stored_values
    FROM measurement m
    JOIN parameter p ON p.id = m.parameter_id
    GROUP BY m.level, m.owner_id, p.step
    UNION ALL
    SELECT 'lab', 'sample', sample_id, COUNT(*) FROM lab_result GROUP BY sample_id
),
placed AS (
    SELECT x.step, x.level, x.owner_id, x.stored_values,
           CASE WHEN x.level = 'heat' THEN x.owner_id ELSE COALESCE(b.heat_id, s.heat_id) END
               AS heat_id
    FROM held x
    LEFT JOIN billet b ON x.level = 'billet' AND b.id = x.owner_id
    LEFT JOIN sample s ON x.level = 'sample' AND s.id = x.owner_id
),
-- A sample has the values of its heat and its billet; without a billet, those of the heat's billets.
reached AS (
    SELECT step, owner_id AS sample_id FROM placed WHERE level = 'sample'
    UNION
    SELECT x.step, s.id FROM placed x JOIN sample s ON s.heat_id = x.owner_id WHERE x.level = 'heat'
    UNION
    SELECT x.step, s.id
    FROM placed x
    JOIN sample s ON s.billet_id = x.owner_id
    WHERE x.level = 'billet'
    UNION
    SELECT x.step, s.id
    FROM (SELECT DISTINCT step, heat_id FROM placed WHERE level = 'billet') x
    JOIN sample s ON s.heat_id = x.heat_id
    WHERE COALESCE(s.billet_id, 0) = 0  -- IS NULL might draw the planner to the billet index
),
used AS (
    SELECT step FROM parameter WHERE id IN (SELECT DISTINCT parameter_id FROM measurement)
    UNION ALL
    SELECT 'lab' FROM property WHERE id IN (SELECT DISTINCT property_id FROM lab_result)
)
SELECT x.step,
       (SELECT COUNT(*) FROM used WHERE used.step = x.step) AS parameters,
       CAST(SUM(x.stored_values) AS BIGINT) AS stored_values,
       COUNT(DISTINCT x.heat_id) AS heats,
       (SELECT COUNT(*) FROM reached WHERE reached.step = x.step) AS samples
FROM placed x
GROUP BY x.step
ORDER BY x.step
