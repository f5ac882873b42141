"""Every feature, through the interface that users call, at a small and a large size."""
