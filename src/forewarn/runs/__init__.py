"""What each run read and wrote, and what can be done with that record."""
