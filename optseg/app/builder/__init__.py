"""The list builder, which is the one form that is laid out by hand."""
