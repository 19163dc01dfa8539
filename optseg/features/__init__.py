"""What can be measured about an item."""
