-- Which heats that await the lab were least likely to pass, when each was last predicted?
WITH ranked AS (
    SELECT x.heat, x.billet, x.grade, x.chance, x.extrapolation, x.off_spec, r.model_id,
           r.id AS run_id, r.created_at,
           row_number() OVER (PARTITION BY x.heat ORDER BY r.id DESC, x.chance, x.position) AS n
    FROM predicted_row x
    JOIN analysis_run r ON r.id = x.analysis_run_id
    JOIN heat h ON h.name = x.heat
    WHERE r.method = 'predict' AND x.chance IS NOT NULL AND x.source_row IS NULL
      AND NOT EXISTS (
          SELECT 1 FROM sample s JOIN lab_result l ON l.sample_id = s.id
          WHERE s.heat_id = h.id AND NOT s.void
      )
)
SELECT heat, billet, grade, chance, extrapolation, off_spec, model_id, run_id, created_at
FROM ranked
WHERE n = 1
ORDER BY chance, heat
