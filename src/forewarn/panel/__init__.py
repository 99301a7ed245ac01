"""Who is at risk in each year, and what became of them: the rows and their labels."""
