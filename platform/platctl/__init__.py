"""Find which process parameters decide a steel's mechanical properties."""
