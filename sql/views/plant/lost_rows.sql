-- Which heats, billets and samples has a source lost, why, and does the store still hold them?
SELECT l.source, x.judged_by AS load_id, x.level,
       COALESCE(h.name, rh.name) AS heat,
       CASE WHEN x.level = 'billet' THEN COALESCE(b.name, r.name) END AS billet,
       CASE WHEN x.level = 'sample' THEN COALESCE(s.name, r.name) END AS sample,
       x.fate,
       CASE WHEN x.closed_by IS NULL THEN 'kept' ELSE 'removed' END AS stored
FROM listed x
JOIN load l ON l.id = x.judged_by
LEFT JOIN billet b ON x.level = 'billet' AND b.id = x.owner_id
LEFT JOIN sample s ON x.level = 'sample' AND s.id = x.owner_id
LEFT JOIN retired r ON r.level = x.level AND r.owner_id = x.owner_id
LEFT JOIN heat h ON h.id = CASE
    WHEN x.level = 'heat' THEN x.owner_id ELSE COALESCE(b.heat_id, s.heat_id, r.heat_id) END
LEFT JOIN retired rh ON rh.level = 'heat' AND rh.owner_id = CASE
    WHEN x.level = 'heat' THEN x.owner_id ELSE r.heat_id END
