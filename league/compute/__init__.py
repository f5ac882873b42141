"""Where the work is done: in this process, or in groups of workers on this machine or on a Ray cluster."""
