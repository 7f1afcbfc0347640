"""What the nodes of each grammar mean, as the forms of `forms.py`."""
