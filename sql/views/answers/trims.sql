-- What was each ladle to get, in kg, at what cost, and with what chance of passing?
SELECT r.model_id, r.id AS run_id, r.created_at, r.author, t.heat, t.grade, t.tonnes,
       a.addition, a.kg, a.cost, a.price, t.cost AS total_cost, t.present_chance, t.chance,
       t.extrapolation
FROM analysis_run r
JOIN ladle_trim t ON t.analysis_run_id = r.id
LEFT JOIN trim_addition a ON a.analysis_run_id = r.id AND a.kg > 0
