"""The API versions that the imports of CAPZ's Go code name."""

import re

# A `/storage` package is ASO's internal hub version, which is never sent to Azure.
_IMPORT = re.compile(
    r'"github\.com/Azure/(?:azure-service-operator/v2/api/(\w+)/v(?:1api|1beta)?(\d{4})(\d\d)(\d\d)(preview)?"'
    r"|azure-sdk-for-go/services/(?:preview/)?(\w+)/mgmt/(\d{4})-(\d\d)-(\d\d)(?:-(preview))?/)"
)


def imported_versions(code: str, service: str | None = None) -> list[str]:
    """Return those of ASO's packages and of the old SDK's, for one service or for any."""
    imports = ([part for part in parts if part] for parts in _IMPORT.findall(code))
    return sorted({"-".join(version) for name, *version in imports if service in (None, name)})
