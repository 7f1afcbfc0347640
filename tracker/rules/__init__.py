"""The rules, one to a file, and their runner. Rules read no clock, no file and no SQL.

Each rule in `runner.RULES` is a function from a `Subject` and its `Scope` to findings.
"""
