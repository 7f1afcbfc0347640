"""The files that hold scripts: pipelines, Dockerfiles, Makefiles and the like."""
