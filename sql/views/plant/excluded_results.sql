-- Which lab results are left out of new datasets, by whom and why?
SELECT x.sample_id, h.name AS heat, s.name AS sample, p.name AS property, x.value, x.author,
       x.reason, x.created_at AS excluded_at, r.qualifier
FROM exclusion x
JOIN lab_result r
    ON r.sample_id = x.sample_id AND r.property_id = x.property_id AND r.value = x.value
JOIN property p ON p.id = x.property_id
JOIN sample s ON s.id = x.sample_id
LEFT JOIN heat h ON h.id = s.heat_id
WHERE x.excluded AND x.id IN (SELECT max(id) FROM exclusion GROUP BY sample_id, property_id)
