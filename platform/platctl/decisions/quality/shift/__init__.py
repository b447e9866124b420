"""What changed? The shift of a period's mean, split among grade mix, parameters and the rest.

`answer.explain_period` is the whole question. `split.shift_rows` gives the rows alone, for any two
sets of a history's rows, and stores nothing.
"""
