"""`make data`: the generated scenes in data/."""
