"""The tables behind docs/sql.md: the facts and the curated notices, copied into plain columns.

No command reads them, so they cannot change a finding, a source's status or a snapshot.
"""
