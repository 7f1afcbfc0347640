"""The releases of the az CLI and of Az PowerShell where a script runs."""
