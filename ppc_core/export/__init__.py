"""Results out: reports, tables, pictures and the code that reproduces them."""
