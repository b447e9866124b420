-- Whose values may stand for each sample? The nearest owner that has a value wins.
SELECT row, 'sample' AS level, sample_id AS owner_id, 0 AS nearness FROM subjects
WHERE sample_id IS NOT NULL
UNION ALL
SELECT row, 'billet', billet_id, 1 FROM subjects WHERE billet_id IS NOT NULL
UNION ALL
-- A sample known only by its heat takes the mean of that heat's billets of its dimension.
SELECT s.row, 'billet', b.id, 2
FROM subjects s
JOIN billets b ON b.heat_id = s.heat_id
WHERE s.billet_id IS NULL
  AND NOT s.ambiguous_dimension
  AND (b.dimension = s.dimension OR b.dimension IS NULL)
UNION ALL
SELECT row, 'heat', heat_id, 3 FROM subjects WHERE heat_id IS NOT NULL
