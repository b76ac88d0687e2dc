"""Running chapters' code, and knowing when that is not needed. docs/development.md has a guide."""
