"""The profiler: every property around one setting, as that setting moves."""
