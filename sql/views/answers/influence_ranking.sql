-- Which parameters matter to each property, by the newest run of each model and method?
SELECT r.model_id, r.id AS run_id, r.method, i.property, i.parameter, i.step, i.rank, i.value,
       i.unit, i.low, i.high, i.verdict, i.direction, i.partners, i.first_order, i.note,
       i.slope, i.slope_low, i.slope_high, i.slope_per, i.slope_per_unit, i.slope_from, i.slope_to,
       (
           SELECT t.verdict FROM plant_trial_verdict t
           WHERE t.model_id = r.model_id AND t.parameter = i.parameter AND t.property = i.property
           ORDER BY t.id DESC LIMIT 1
       ) AS trial_verdict
FROM influence i
JOIN analysis_run r ON r.id = i.analysis_run_id
WHERE r.id = (
    SELECT max(newer.id) FROM analysis_run newer
    WHERE newer.model_id = r.model_id AND newer.method = r.method
)
