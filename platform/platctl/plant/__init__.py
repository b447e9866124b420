"""The plant's vocabulary: steps, parameters, properties, units and limits. No I/O."""
