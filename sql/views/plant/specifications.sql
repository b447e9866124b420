-- Which limits, prices, formulas and additions has the plant had, and which are in force?
SELECT v.id AS version, v.created_at, v.source,
       v.id = (SELECT max(id) FROM spec_version) AS in_force,
       e.kind, e.grade, e.name, e.minimum, e.maximum, e.price, e.condition, e.formula, v.author,
       e.band, e.element, e.content, e.recovery
FROM spec_version v
JOIN spec_entry e ON e.spec_version_id = v.id
