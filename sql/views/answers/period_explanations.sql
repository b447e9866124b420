-- What did the grade mix and each parameter add to the shift of a period's mean?
SELECT r.model_id, r.id AS run_id, r.created_at, s.grade, s.property,
       c.rank, c.kind, c.parameter, c.step, c.value, c.text_value, c.typical_value,
       c.typical_text_value, c.contribution, c.low, c.high, c.verdict, s.unit, s.typical,
       s.predicted, s.measured, s.shift, s.shift_low, s.shift_high, s.shift_verdict, s.same_mix,
       s.same_mix_low, s.same_mix_high, s.same_mix_verdict, s.heats, s.first_day, s.last_day,
       s.earlier_heats, s.earlier_first_day, s.earlier_last_day, s.extrapolation, r.author
FROM analysis_run r
JOIN explained_shift s ON s.analysis_run_id = r.id
JOIN shift_contribution c ON c.analysis_run_id = r.id AND c.property = s.property
