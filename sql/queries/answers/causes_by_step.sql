-- Which process steps moved each explained heat from its grade's typical heat, and how far?
SELECT run_id, heat, billet, sample, property, coalesce(step, kind) AS step,
       sum(contribution) AS contribution, unit
FROM explanations
GROUP BY run_id, heat, billet, sample, property, coalesce(step, kind), unit
ORDER BY run_id DESC, property, abs(sum(contribution)) DESC
