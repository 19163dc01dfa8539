"""Arrays in, labels out: the objectives and the search. No pandas, files or printing."""
