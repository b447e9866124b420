"""The daily checks: what needs attention, and what to do next."""
