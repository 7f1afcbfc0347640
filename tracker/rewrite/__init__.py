"""`fix`: making the tasks' edits in memory, judging the result, and writing it."""
