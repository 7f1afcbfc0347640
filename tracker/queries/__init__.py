"""The answers behind `explain`, `changes` and `affected`. Like the rules, they do no I/O."""
