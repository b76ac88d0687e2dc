"""One page's prose, from its source to an article."""
