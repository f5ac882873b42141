"""The second Spec: squads, aircraft, sieges and support powers, masked so that it can be learned unaided."""
