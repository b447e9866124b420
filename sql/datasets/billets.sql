-- What is there to predict for these heats? Each billet, or the heat itself if it has none.
WITH tested AS (
    SELECT heat_id, billet_id, min(grade) AS grade, dimension
    FROM samples
    WHERE NOT void
    GROUP BY heat_id, billet_id, dimension
)
SELECT DISTINCT h.id AS heat_id, b.id AS billet_id, h.name AS heat, b.name AS billet,
       coalesce(h.grade, t.grade) AS grade,
       coalesce(b.dimension, t.dimension) AS dimension,
       h.cast_at AS time
FROM heats h
LEFT JOIN billets b ON b.heat_id = h.id
LEFT JOIN tested t ON t.heat_id = h.id AND t.billet_id IS NOT DISTINCT FROM b.id
ORDER BY heat_id, billet_id, dimension
