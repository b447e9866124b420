-- Which values did a load correct or remove, and what were they before?
SELECT x.replaced_by, x.level,
       COALESCE(h.name, rh.name) AS heat,
       CASE WHEN x.level = 'billet' THEN COALESCE(b.name, r.name) END AS billet,
       CASE WHEN x.level = 'sample' THEN COALESCE(s.name, r.name) END AS sample,
       CASE x.kind
           WHEN 'parameter' THEN p.name
           WHEN 'property' THEN q.name
           ELSE CASE x.quantity_id
               WHEN 1 THEN 'grade' WHEN 2 THEN 'dimension' WHEN 3 THEN 'condition'
               WHEN 4 THEN 'void' WHEN 5 THEN 'time' WHEN 6 THEN 'billet'
           END
       END AS parameter,
       x.value, x.text_value, x.qualifier, x.load_id, x.source_row,
       x.new_value, x.new_text_value, x.new_qualifier
FROM history x
LEFT JOIN billet b ON x.level = 'billet' AND b.id = x.owner_id
LEFT JOIN sample s ON x.level = 'sample' AND s.id = x.owner_id
LEFT JOIN retired r ON r.level = x.level AND r.owner_id = x.owner_id
LEFT JOIN heat h ON h.id = CASE
    WHEN x.level = 'heat' THEN x.owner_id ELSE COALESCE(b.heat_id, s.heat_id, r.heat_id) END
LEFT JOIN retired rh ON rh.level = 'heat' AND rh.owner_id = CASE
    WHEN x.level = 'heat' THEN x.owner_id ELSE r.heat_id END
LEFT JOIN parameter p ON x.kind = 'parameter' AND p.id = x.quantity_id
LEFT JOIN property q ON x.kind = 'property' AND q.id = x.quantity_id
