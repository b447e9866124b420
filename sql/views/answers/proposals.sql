-- Which settings were proposed, with what chance of passing and what saving?
SELECT r.model_id, r.id AS run_id, r.created_at, x.heat, x.billet, x.grade, p.position AS rank,
       v.parameter, v.value, v.start_value, v.price, x.chance, p.cost, p.saving, x.extrapolation,
       p.present_chance, p.trial_first, v.scatter, v.held, r.author
FROM analysis_run r
JOIN proposal p ON p.analysis_run_id = r.id
JOIN predicted_row x ON x.analysis_run_id = r.id AND x.position = p.position
JOIN proposed_value v ON v.analysis_run_id = r.id AND v.position = p.position
