-- Which samples have no process data, and which heats no chemistry?
-- EXISTS is nested because, given a join, SQLite scans all measurements for each heat.
WITH analysed AS (SELECT id FROM parameter WHERE step = 'composition'),
     process AS (SELECT id FROM parameter WHERE step <> 'composition')
SELECT 'sample without process data' AS problem, h.name AS heat, s.name AS sample
FROM sample s
LEFT JOIN heat h ON h.id = s.heat_id
WHERE NOT EXISTS (
        SELECT 1 FROM measurement m
        WHERE m.level = 'sample' AND m.owner_id = s.id
          AND m.parameter_id IN (SELECT id FROM process))
  AND NOT EXISTS (
        SELECT 1 FROM measurement m
        WHERE m.level = 'heat' AND m.owner_id = s.heat_id
          AND m.parameter_id IN (SELECT id FROM process))
  AND NOT EXISTS (
        SELECT 1 FROM measurement m
        WHERE m.level = 'billet' AND m.owner_id = s.billet_id
          AND m.parameter_id IN (SELECT id FROM process))
  AND (s.billet_id IS NOT NULL OR s.heat_id IS NULL OR s.heat_id NOT IN (
        SELECT DISTINCT b.heat_id FROM billet b
        WHERE EXISTS (
            SELECT 1 FROM measurement m
            WHERE m.level = 'billet' AND m.owner_id = b.id
              AND m.parameter_id IN (SELECT id FROM process))))
UNION ALL
SELECT 'heat without chemistry', h.name, NULL
FROM heat h
WHERE NOT EXISTS (
        SELECT 1 FROM measurement m
        WHERE m.level = 'heat' AND m.owner_id = h.id
          AND m.parameter_id IN (SELECT id FROM analysed))
  AND NOT EXISTS (
        SELECT 1 FROM billet b
        WHERE b.heat_id = h.id AND EXISTS (
            SELECT 1 FROM measurement m
            WHERE m.level = 'billet' AND m.owner_id = b.id
              AND m.parameter_id IN (SELECT id FROM analysed)))
  AND NOT EXISTS (
        SELECT 1 FROM sample s
        WHERE s.heat_id = h.id AND EXISTS (
            SELECT 1 FROM measurement m
            WHERE m.level = 'sample' AND m.owner_id = s.id
              AND m.parameter_id IN (SELECT id FROM analysed)))
ORDER BY 1, 2, 3
