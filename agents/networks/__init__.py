"""Networks: the modules that are trained, and frozen weights as Policies."""
