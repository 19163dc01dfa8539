"""The page frame and the plots that every report shares."""
