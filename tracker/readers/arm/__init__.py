"""ARM templates: their JSON form, and the syntax tree and evaluator that Bicep shares."""
