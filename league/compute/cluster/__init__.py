"""Working on a Ray cluster. Nothing else imports Ray."""

from .compute import RayCompute
from .launcher import RayLauncher

__all__ = ["RayCompute", "RayLauncher"]
