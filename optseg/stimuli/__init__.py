"""The steps that make stimuli."""
