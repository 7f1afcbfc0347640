"""A partial Go interpreter that traces values through a program at any commit, with no toolchain."""
