"""What came of an adopted proposal."""
