"""PowerShell: its syntax and evaluator, and the Az cmdlets, requests and module pins in it."""
