-- Which influences of each model has a plant trial confirmed or refuted, and which trial?
SELECT v.model_id, v.parameter, v.property, v.verdict, t.name AS trial, t.grade, e.effect, e.low,
       e.high, v.model_effect, e.unit, v.effect_run_id AS run_id, e.moved_along, e.carried_by
FROM plant_trial_verdict v
JOIN plant_trial_effect e
    ON e.analysis_run_id = v.effect_run_id AND e.parameter = v.parameter AND e.property = v.property
JOIN plant_trial t ON t.analysis_run_id = e.plan_run_id
WHERE v.id = (
    SELECT max(newer.id) FROM plant_trial_verdict newer
    WHERE newer.model_id = v.model_id AND newer.parameter = v.parameter
        AND newer.property = v.property
)
