"""Runs exported networks where the package cannot be imported: python run_exported.py FILE...

It reads each file's inputs from FILE.in.npz, and writes its outputs for all rows and for one to FILE.out.npz.
"""

import gc
import json
import sys
from pathlib import Path

import numpy as np

sys.modules["openra_league"] = None
gc.disable()  # torch then loads sooner


def run(path, inputs):
    if path.endswith(".onnx"):
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(path).run(None, inputs)
    import torch

    return [each.numpy() for each in torch.export.load(path).module()(*map(torch.tensor, inputs.values()))]


for path in sys.argv[1:]:
    described, given = json.loads(Path(f"{path}.json").read_text()), np.load(f"{path}.in.npz")
    results = {}
    for prefix, rows in (("", slice(None)), ("last ", slice(-1, None))):
        outputs = run(path, {name: given[name][rows] for name in described["inputs"]})
        results |= {prefix + name: each for name, each in zip(described["outputs"], outputs, strict=True)}
    np.savez(f"{path}.out.npz", **results)
