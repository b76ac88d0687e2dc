"""fitbook: machine-learning experiments, published as a static report."""
