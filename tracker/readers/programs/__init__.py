"""The ARM calls of application code: URLs, versions that are given to SDKs, and az commands."""

from tracker.readers.file_kinds.code_files import JAVASCRIPT_SUFFIXES

HTTP_FILES = (".http", ".rest")
ENDINGS = (".py", *JAVASCRIPT_SUFFIXES, ".cs", ".csx", ".go", *HTTP_FILES)
