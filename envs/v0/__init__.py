"""The first Spec, frozen: one army, and the units that move on land."""
