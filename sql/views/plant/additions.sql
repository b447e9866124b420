-- Which ladle additions has the plant had, at what price a kg, and what does each bring, in mass %?
SELECT v.id AS version, v.created_at, v.source, v.author,
       v.id = (SELECT max(id) FROM spec_version) AS in_force,
       e.name AS addition, e.price, e.element, e.content, e.recovery
FROM spec_version v
JOIN spec_entry e ON e.spec_version_id = v.id
WHERE e.kind = 'addition'
