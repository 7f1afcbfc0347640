"""The ARM calls of application code: URLs, versions that are given to SDKs, and az commands."""

SCRIPTS = (".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx")
HTTP_FILES = (".http", ".rest")
ENDINGS = (".py", *SCRIPTS, ".cs", ".csx", ".go", *HTTP_FILES)
