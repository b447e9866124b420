-- Which ranges did each stored run of `window` give, and with what chance of passing?
SELECT r.model_id, r.id AS run_id, r.created_at, r.author, w.grade, w.position, w.parameter, w.unit,
       w.low, w.aim, w.high, w.chance, w.mean_chance, w.low_set_by, w.high_set_by, w.present_aim,
       w.scatter, w.lands_inside, w.lands_in_window, w.aim_chance, w.present_chance, w.shortfall
FROM window_range w
JOIN analysis_run r ON r.id = w.analysis_run_id
