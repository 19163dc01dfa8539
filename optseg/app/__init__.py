"""`optseg app`: a page that collects a spec, runs its step, and shows the result."""
