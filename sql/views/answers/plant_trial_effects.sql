-- What did each plant trial find, by its newest analysis and for the model that planned it?
SELECT t.name AS trial, r.id AS run_id, r.model_id, r.created_at, t.grade, e.parameter, e.property,
       e.effect, e.low, e.high, e.verdict, e.model_effect, e.unit, p.low_level, p.high_level,
       e.heats, t.heats AS planned_heats, e.reached, e.followed, e.moved_along, e.carried_by,
       r.author
FROM plant_trial_effect e
JOIN analysis_run r ON r.id = e.analysis_run_id
JOIN plant_trial t ON t.analysis_run_id = e.plan_run_id
JOIN plant_trial_parameter p ON p.analysis_run_id = e.plan_run_id AND p.parameter = e.parameter
WHERE r.id = (
    SELECT max(newer.analysis_run_id) FROM plant_trial_effect newer
    WHERE newer.plan_run_id = e.plan_run_id
)
