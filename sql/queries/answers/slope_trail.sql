-- Does each slope follow from the two points of the stored curve that it rests on?
SELECT i.model_id, i.run_id, i.property, i.rank, i.parameter, i.slope, i.unit,
       i.slope_per, i.slope_per_unit, i.slope_from, a.predicted AS predicted_from,
       i.slope_to, b.predicted AS predicted_to,
       (b.predicted - a.predicted) / (b.value - a.value) * i.slope_per AS recomputed
FROM influence_ranking i
JOIN curve_point a
    ON (a.analysis_run_id, a.property, a.parameter, a.value)
     = (i.run_id, i.property, i.parameter, i.slope_from)
JOIN curve_point b
    ON (b.analysis_run_id, b.property, b.parameter, b.value)
     = (i.run_id, i.property, i.parameter, i.slope_to)
ORDER BY i.model_id, i.property, i.rank
