"""What an export hides: the results behind bounds, and the failed tests that it left out."""
