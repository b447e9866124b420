"""What the committee learns of grades and times, beside the inputs' effects."""
