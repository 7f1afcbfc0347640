"""Reading a pasted notice: its format, its sentences, its services and its versions."""
