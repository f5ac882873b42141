"""Starting workers and carrying messages to them. Nothing else differs between a machine and a cluster."""
