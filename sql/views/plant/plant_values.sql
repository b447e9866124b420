-- What does the store hold now, and where did each value come from?
SELECT h.name AS heat, CAST(NULL AS TEXT) AS billet, CAST(NULL AS TEXT) AS sample,
       p.step, p.name AS parameter, m.value, m.text_value, m.qualifier, p.unit,
       m.load_id, l.source, m.source_row, CAST(NULL AS INTEGER) AS sample_id,
       f.path AS source_file,
       FALSE AS void, h.grade, h.cast_at, CAST(NULL AS TIMESTAMP) AS tested_at
FROM measurement m
JOIN heat h ON h.id = m.owner_id
JOIN parameter p ON p.id = m.parameter_id
JOIN load l ON l.id = m.load_id
LEFT JOIN load_file f ON f.load_id = m.load_id AND f.number = m.source_file
WHERE m.level = 'heat'
UNION ALL
SELECT h.name, b.name, NULL, p.step, p.name, m.value, m.text_value, m.qualifier, p.unit,
       m.load_id, l.source, m.source_row, NULL, f.path,
       FALSE, h.grade, h.cast_at, NULL
FROM measurement m
JOIN billet b ON b.id = m.owner_id
JOIN heat h ON h.id = b.heat_id
JOIN parameter p ON p.id = m.parameter_id
JOIN load l ON l.id = m.load_id
LEFT JOIN load_file f ON f.load_id = m.load_id AND f.number = m.source_file
WHERE m.level = 'billet'
UNION ALL
SELECT h.name, b.name, s.name, p.step, p.name, m.value, m.text_value, m.qualifier, p.unit,
       m.load_id, l.source, m.source_row, s.id, f.path,
       s.void, COALESCE(s.grade, h.grade), h.cast_at, s.tested_at
FROM measurement m
JOIN sample s ON s.id = m.owner_id
LEFT JOIN billet b ON b.id = s.billet_id
LEFT JOIN heat h ON h.id = s.heat_id
JOIN parameter p ON p.id = m.parameter_id
JOIN load l ON l.id = m.load_id
LEFT JOIN load_file f ON f.load_id = m.load_id AND f.number = m.source_file
WHERE m.level = 'sample'
UNION ALL
SELECT h.name, b.name, s.name, 'lab', p.name, r.value, NULL, r.qualifier, p.unit,
       r.load_id, l.source, r.source_row, s.id, f.path,
       s.void, COALESCE(s.grade, h.grade), h.cast_at, s.tested_at
FROM lab_result r
JOIN sample s ON s.id = r.sample_id
LEFT JOIN billet b ON b.id = s.billet_id
LEFT JOIN heat h ON h.id = s.heat_id
JOIN property p ON p.id = r.property_id
JOIN load l ON l.id = r.load_id
LEFT JOIN load_file f ON f.load_id = r.load_id AND f.number = r.source_file
