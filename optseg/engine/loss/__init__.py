"""The columns whose gaps between lists make up the loss that a search minimises."""
