"""What fetching may cost."""

MAX_MEGABYTES = 250
"""For one module or submodule, both as it is downloaded and unpacked."""
MAX_FILES = 100_000
MAX_ANSWER_MEGABYTES = 20
"""For a registry's list of versions, and its other answers."""
MAX_DOWNLOADS = 2_000
"""For one command."""
MAX_VERSIONS_LISTED = 2_000
MAX_VERSIONS_READ = 100
"""In looking for the version that unblocks a module. Those with the same code count once."""
MAX_REDIRECTS = 5
ANSWER_SECONDS = 60.0
"""For a list of refs or versions, and for any silence."""
DOWNLOAD_SECONDS = 300.0
