-- Which values did screening blank in each dataset, and by which rule?
SELECT v.dataset_id, s.heat, s.billet, s.sample, s.source_row, v.step, v.parameter, v.value,
       v.rule
FROM screened_value v
JOIN dataset_sample s ON (s.dataset_id, s.sample_id) = (v.dataset_id, v.sample_id)
ORDER BY v.dataset_id, v.rule, v.parameter, v.sample_id
