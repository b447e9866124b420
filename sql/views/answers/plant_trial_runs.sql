-- Which settings does each plant trial plan for each run, and which heat was assigned to it?
SELECT t.name AS trial, r.id AS run_id, r.model_id, t.grade, t.proposal_run_id, s.position,
       s.parameter, s.value, s.chance, a.heat, a.author AS assigned_by, a.created_at AS assigned_at
FROM plant_trial t
JOIN analysis_run r ON r.id = t.analysis_run_id
JOIN plant_trial_setting s ON s.analysis_run_id = r.id
LEFT JOIN plant_trial_assignment a ON NOT a.withdrawn AND a.id = (
    SELECT max(newer.id) FROM plant_trial_assignment newer
    WHERE newer.plan_run_id = r.id AND newer.position = s.position
)
