-- What does each input add to a property's scatter, and what would halving its own scatter do?
SELECT r.model_id, r.id AS run_id, r.created_at, i.property, i.parameter, i.step, i.share,
       i.scatter, i.parameter_unit, i.sd, i.halved_sd, i.failure_chance, i.halved_failure_chance,
       i.verdict, i.partners, r.author
FROM analysis_run r
JOIN variance_input i ON i.analysis_run_id = r.id
