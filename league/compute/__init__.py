"""Where the work is done: on this machine, in learner processes, or on a Ray cluster."""
