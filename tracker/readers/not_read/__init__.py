"""The signs of Azure in code that no reader takes. `places.py` lists them."""
