"""One page's prose, from its source to an `Article`. `prose.write_article` gives the order."""
