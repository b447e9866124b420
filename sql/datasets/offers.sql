-- Which stored values could stand for each row, and at what distance? The nearest are used.
-- An upper bound counts as half of itself. A value outside the physical limits, or a sensor's code
-- for "not measured", counts only where nothing else does: screening then names it, and it never
-- enters a mean.
SELECT o.row, m.parameter_id, m.text_value, m.load_id,
       if(m.qualifier = '<' AND m.value > 0, m.value / 2, m.value) AS value,
       m.qualifier IS NOT DISTINCT FROM '<' AS bound,
       2 * o.nearness + CAST(
           coalesce(m.value < p.low OR m.value > p.high OR m.value IN (FROM codes), false)
           AS INTEGER
       ) AS distance
FROM owners o
JOIN measurements m USING (level, owner_id)
JOIN parameters p ON p.id = m.parameter_id
