"""The book's colours. Each is a CSS variable in text.css, with its own value on a dark page."""

LIGHT_AND_DARK = {
    "ink": ("#23262d", "#e4e3df"),
    "muted": ("#646b78", "#a3a9b5"),
    "grid": ("#e6e4df", "#32353d"),
    "paper": ("#fffefb", "#17191e"),
    "blue": ("#1f6fc5", "#6db1fa"),
    "purple": ("#8436b8", "#cd9af3"),
    "orange": ("#c75b00", "#f7a35a"),
    "green": ("#18804f", "#5ecb96"),
    "red": ("#c62f3e", "#fa8590"),
}
PALETTE = {name: light for name, (light, _) in LIGHT_AND_DARK.items()}
