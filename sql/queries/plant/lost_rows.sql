-- Which rows does the store keep though their source has lost them, those in doubt first?
SELECT source, load_id, heat, billet, sample, fate
FROM lost_rows
WHERE stored = 'kept'
ORDER BY CASE WHEN fate IN ('in doubt', 'partly in doubt') THEN 0 ELSE 1 END,
         source, load_id, heat, billet, sample
