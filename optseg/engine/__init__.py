"""The search for matched groups. It works on arrays, and knows nothing of words or files.

These terms are used throughout:

- A *cell* is one list within one condition.
- *Labels* are an assignment: an array with each item's list, from 0, or -1 for an unchosen item.
- A *unit* is a group of items that must be in the same list, or be unchosen together.
- A *gap* is the largest difference between two cells, such as in the mean of a feature. The *KS
  gap* is the largest Kolmogorov-Smirnov distance between two cells.
- A *step* is one proposed swap. The length of a search is counted in steps.
"""
