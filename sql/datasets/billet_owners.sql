-- Whose values may stand for each billet, or for a heat that has none?
-- A flat table keeps its inputs on the samples, so they count here too.
SELECT b.row, 'sample' AS level, s.id AS owner_id,
       if(s.billet_id IS NOT DISTINCT FROM b.billet_id, 0, 4) AS nearness
FROM subjects b
JOIN samples s ON s.heat_id = b.heat_id
WHERE NOT s.void
  AND (s.billet_id IS NULL OR s.billet_id = b.billet_id)
  AND coalesce(s.dimension = b.dimension, true)
UNION ALL
SELECT row, 'billet', billet_id, 1 FROM subjects WHERE billet_id IS NOT NULL
UNION ALL
SELECT row, 'heat', heat_id, 3 FROM subjects
