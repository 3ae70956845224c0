"""FROC reader studies: their counts, files, model, chi-square and areas. They use the shared pipeline."""
