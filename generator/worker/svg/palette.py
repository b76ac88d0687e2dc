"""The book's colours. Each is a CSS variable, which has its own value on a dark page."""

PALETTE = {
    "ink": "#23262d",
    "muted": "#646b78",
    "grid": "#e6e4df",
    "paper": "#fffefb",
    "blue": "#1f6fc5",
    "purple": "#8436b8",
    "orange": "#c75b00",
    "green": "#18804f",
    "red": "#c62f3e",
}
