"""The paper's recipe: one sigmoid network, corrected after every sample."""
