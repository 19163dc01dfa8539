"""What only Windows needs: its rules for names, ASCII paths, and an event loop."""
