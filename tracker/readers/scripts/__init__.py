"""Shell and PowerShell scripts, wherever they are written."""
