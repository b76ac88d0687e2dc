"""Any Matplotlib figure as SVG for the pages."""
