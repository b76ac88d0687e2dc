"""Where numbers come from: seeded sources and people's tables."""
