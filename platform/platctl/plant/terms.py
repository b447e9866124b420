"""What platctl's own words mean, for a front end to show where a word first appears."""

# Each is spelled as in answers and in stored columns, and its meaning reads after a colon.
TERMS = {
    # Loads
    "cursor": "the newest value read from the source's cursor column; older changes are found too",
    "vanished": "rows that the source no longer has, and the store keeps",
    "rejected": "unreadable or physically impossible, and not stored",
    "skipped": "blank, marked as not measured, filtered out, an exact copy, or one of several"
    " readings that were reduced to one value",
    # Datasets
    "blanked": "taken as faulty, and treated as not measured",
    "unrecorded": "recorded for too few samples",
    "constant": "the same in every sample",
    "identifier": "a name or a running number, and no measurement",
    "derived": "worked out from other parameters",
    "redundant": "moving almost exactly with another parameter",
    "information": "how much a parameter tells about the properties",
    "least_informative": "telling less about the properties than those that stay",
    "test_result": "named like a test result",
    "copies_result": "a copy of a test result",
    "measured_on_specimen": "probably measured on the test piece",
    "not_named": "not among the parameters asked for",
    # Models
    "committee": "a model that averages many small ones",
    "paper": "the one neural network of the paper that platctl follows",
    "production": "promoted to be the model that commands use",
    "sparse": "the committee's networks that use only a few inputs",
    "dense": "the committee's networks that use every input",
    "curves": "the committee's part that adds up one plain curve for each input",
    "digest": "a fingerprint that changes if anything in the record does",
    "offset": "what a grade adds to a result beyond what its inputs explain",
    "grade_scatter": "how widely a grade's results scatter, as a multiple of the usual",
    "level": "how far the plant's results lie, at one time, from what inputs and grade explain",
    "fill": "the typical value, which stands in for a blank",
    # Accuracy
    "verification": "samples kept out of a whole training, to test its outcome",
    "cross_validation": "each training heat predicted without having been learned from",
    "calibration": "training heats set aside to size the intervals",
    "mae": "mean absolute error, the average miss in the property's unit",
    "ridge": "a straight-line fit to the same inputs, for comparison",
    "mean": "always guessing the average, for comparison",
    "grade_mean": "always guessing the grade's average, for comparison",
    "lab_floor": "the error that the lab's own scatter would leave to a perfect model",
    "r2": "the share of the property's variance that is predicted; 1 is perfect",
    "coverage": "the share of lab results that fell inside their 90% interval",
    "gain": "how much smaller the model's error is than that of guessing the average",
    "bias": "measured minus predicted, on average",
    "surprise": "the miss, as a multiple of the model's standard error for that sample",
    "expected_mae": "the error on the heats that the model was tested on when it was trained",
    "score": "the mean absolute error over the properties, where guessing the median gives about 1",
    # Influence
    "swing": "how far the property moves as one parameter goes from its lowest to its highest",
    "slope": "how far the property moves for that step, on average where 90% of the samples lie",
    "sobol": "a parameter's share of the property's variance, with its interactions",
    "first_order": "a parameter's share of the variance on its own",
    "observed": "how much the error grows when a parameter's values are shuffled among heats",
    "failures": "by how many percentage points the chance of missing a limit moves over the"
    " values that a parameter usually has in a grade",
    "resolution": "the smallest effect that these data could show",
    "mixed": "rises over part of the range, and falls over another",
    "supported": "steady across the data, and distinct from other parameters' effects",
    "inseparable": "real, but it may belong to a parameter that moves with this one",
    "uncertain": "the model shows it, but the data do not establish it",
    "no_evidence": "these data show no effect",
    # Answers
    "extrapolation": "unlike any training heat, so its interval and chance do not hold",
    "extrapolated": "the parameters that make it so",
    "filled": "blank inputs, for which values of similar past heats stand in",
    "off_spec": "elements and formulas outside the grade's limits",
    "trained_on": "the model learned from this heat",
    "own_results": "the row is taken for a stored steel, whose lab results shift its figures; a gap"
    " to another row may come from that alone",
    "distance": "how unlike the heat is, in multiples of the model's error",
    "present_chance": "the chance of meeting all limits if nothing is changed",
    "trial_first": "moves that the plant's experience with this steel does not cover",
    "scatter": "the standard deviation with which heats land around their aim",
    "contribution": "how much of the predicted gap from the typical heat the model assigns to this"
    " parameter; no proof of cause",
    "shift_verdict": "clear is more than chance; possible lies outside its 90% interval, as one in"
    " ten does by chance",
    "same_mix": "the earlier heats, weighed to the period's mix of grades and dimensions",
    "unexplained": "measured minus predicted: the lab's scatter, and causes that the model lacks",
}
