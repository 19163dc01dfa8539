"""What plays a timeline: the PsychoPy window, with its controls and its text."""
