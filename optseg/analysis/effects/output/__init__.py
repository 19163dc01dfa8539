"""What an analysis gives beside its tables: the summary, report, codebook and R script."""
