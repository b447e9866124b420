"""The page on which a proposal is signed."""
