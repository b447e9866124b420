"""How well a model predicts, when it is trained and afterwards."""
