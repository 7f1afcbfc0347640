"""Finding the code of remote Terraform modules: in the cache, through the config, or by fetching."""

from tracker.pipeline.modules.addresses import module_address

__all__ = ["module_address"]
