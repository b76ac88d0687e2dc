"""Articles laid out as a site, as one page, or for paper."""
