"""One style for every figure, and its export as SVG or PNG."""
