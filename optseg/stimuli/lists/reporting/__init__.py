"""What is shown and saved about lists: the summary, the page, the codebook and the APA table."""
