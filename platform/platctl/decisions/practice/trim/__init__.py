"""A ladle trim: which analysis, which limits and which model, and the stored answer."""
