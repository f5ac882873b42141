"""Working on a Ray cluster. Nothing else imports Ray."""

from .compute import RayCompute

__all__ = ["RayCompute"]
