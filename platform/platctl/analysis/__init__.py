"""Questions put to a model: arrays in, frames out."""
