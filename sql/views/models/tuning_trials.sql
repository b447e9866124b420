-- Which settings did each search try, how did they score, and which model came of it?
-- model_id is the search's newest model; registered_as is the model made from this very trial.
SELECT t.search_id, s.recipe, t.number AS trial,
       CASE WHEN t.score IS NULL THEN 'diverged' ELSE 'finished' END AS state,
       t.score, CAST(t.settings AS TEXT) AS settings, s.scored_heats, t.seconds, t.worker,
       t.created_at AS finished_at,
       (
           SELECT max(made.model_id) FROM tuned_model made
           JOIN trial sibling ON sibling.id = made.trial_id
           WHERE sibling.search_id = t.search_id
       ) AS model_id,
       m.model_id AS registered_as
FROM trial t
JOIN search s ON s.id = t.search_id
LEFT JOIN tuned_model m ON m.trial_id = t.id
