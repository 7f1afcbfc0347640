"""What Bicep and ARM JSON share: one syntax tree, its evaluation, and the walk through modules."""
