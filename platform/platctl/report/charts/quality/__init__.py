"""The figures of the questions of quality."""
