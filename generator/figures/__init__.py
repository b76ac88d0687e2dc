"""The house style: its panels and explorers, as SVG for light and dark pages."""
