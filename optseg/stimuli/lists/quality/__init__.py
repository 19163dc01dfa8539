"""How well finished lists match, where they fall short, and what else they differ in."""
