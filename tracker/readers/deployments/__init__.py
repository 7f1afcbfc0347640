"""Reading Bicep files and ARM templates as deployments: roots, modules and parameter files."""
