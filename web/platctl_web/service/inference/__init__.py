"""The Open Inference Protocol (KServe v2), with its extension for binary tensors."""
