"""One function per use case. The command line calls nothing else."""
