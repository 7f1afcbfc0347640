"""The az CLI, Az PowerShell and the management SDKs, whose API versions the code does not name."""
