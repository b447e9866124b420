"""SQL from people who may read the plant's data, but nothing else of its server's."""
