-- Which heat, grade and dimension does each lab sample have?
-- A sample's own dimension wins, then its billet's, then the one that all its heat's billets share.
WITH sizes AS (
    SELECT heat_id, min(dimension) AS smallest, max(dimension) AS largest
    FROM billets
    GROUP BY heat_id
)
SELECT s.id AS sample_id, s.heat_id, s.billet_id,
       h.name AS heat, b.name AS billet, s.name AS sample, s.retest, r.source_row,
       coalesce(s.grade, h.grade) AS grade,
       coalesce(s.dimension, b.dimension, if(smallest = largest, smallest, NULL)) AS dimension,
       coalesce(s.dimension, b.dimension) IS NULL
           AND coalesce(smallest < largest, false) AS ambiguous_dimension,
       s.condition, s.void,
       coalesce(h.cast_at, s.tested_at) AS time,
       (SELECT list(property ORDER BY property) FROM excluded WHERE sample_id = s.id) AS excluded
FROM samples s
JOIN results r ON r.sample_id = s.id
LEFT JOIN heats h ON h.id = s.heat_id
LEFT JOIN billets b ON b.id = s.billet_id
LEFT JOIN sizes ON sizes.heat_id = s.heat_id
ORDER BY s.id
