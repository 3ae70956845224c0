"""Files in: tables, FROC studies, and draws from other samplers."""
