-- What was the best proposal of each optimisation, and what would it save?
SELECT run_id, model_id, heat, grade, parameter, start_value, value, chance, saving,
       present_chance, trial_first
FROM proposals
WHERE rank = 1
ORDER BY run_id DESC, parameter
