"""Writing a player's network to a file that runs without this package."""

import io
import json
import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import __version__
from ..agents.networks.inference import NetworkPolicy
from ..agents.player import Player
from ..agents.storage import write_atomically
from ..bridge.errors import InputError
from ..bridge.extras import require_extra
from ..bridge.paths import expanded
from ..envs.entities import ENTITY_FEATURES, KIND_NAMES, EntityList
from ..envs.planes import PLANE_NAMES
from ..envs.views import view_settings
from ..evaluation.matches.rules import RULES
from ..evaluation.outputs import NETWORK_MARK, Output, check_output_file

if TYPE_CHECKING:
    from torch.export import ExportedProgram

    from ..agents.standalone import Standalone

NETWORK_FORMAT = 1
_EXAMPLE_ROWS = 3
"""torch would take a batch of one row for a size that never changes."""


def export_network(player: Player, path: str | os.PathLike[str]) -> Path:
    """Write an `.onnx` or a `.pt2` file, and return the path of the JSON file beside it that describes it."""
    path = expanded(path)
    if (suffix := path.suffix.lower()) not in (".onnx", ".pt2"):
        raise InputError(f"export needs a file whose name ends in .onnx or .pt2, not {path}")
    if not isinstance(policy := player.policy, NetworkPolicy):
        raise InputError(f"{player.name} is not a network; export takes a champion, a season or a checkpoint")
    if suffix == ".onnx":
        require_extra("export to ONNX", "onnx", "onnx", "onnxscript")
    beside = path.with_name(f"{path.name}.json")
    for each in (path, beside):
        check_output_file(each, "export", Output.EXPORTED_NETWORK)
    from ..agents.standalone import Standalone  # This imports torch.

    module = Standalone(policy).requires_grad_(False)
    description = json.dumps(_description(player, policy, module), indent=2)
    with _exporting(f"{policy.architecture.encoder} as {suffix}"):
        data = (_onnx if suffix == ".onnx" else _pt2)(_traced(module), module, description)
    write_atomically(path, data)
    write_atomically(beside, f"{description}\n".encode())
    return beside


def _description(player: Player, policy: NetworkPolicy, module: "Standalone") -> dict[str, Any]:
    spec, views = player.spec, policy.architecture.views(player.spec)
    names: dict[str, Sequence[str]] = {
        "action_names": list(spec.actions),
        "feature_names": list(spec.features),
    }
    for view in views.values():
        if isinstance(view, EntityList):
            names |= {"entity_feature_names": ENTITY_FEATURES, "kind_names": KIND_NAMES[view.kinds]}
        else:
            names["plane_names"] = PLANE_NAMES
    rules = {key: value for key, value in player.rules.items() if key in RULES and key != "engine"}
    return {
        "format": NETWORK_MARK,
        "version": NETWORK_FORMAT,
        "release": __version__,
        "player": player.name,
        "spec": spec.name,
        "env": dict.fromkeys(views, True) | view_settings(policy),
        "rules": rules,
        "goal": policy.goal and policy.goal.model_dump(),
        "inputs": {
            name: {"shape": ["batch", *shape], "dtype": dtype}
            for name, (shape, dtype) in module.inputs.items()
        },
        "outputs": module.outputs,
        **names,
        "feature_units": spec.units.tolist(),
    }


def _traced(module: "Standalone") -> "ExportedProgram":
    import torch

    examples = tuple(
        torch.ones(_EXAMPLE_ROWS, *shape, dtype=getattr(torch, dtype))
        for shape, dtype in module.inputs.values()
    )
    rows = {0: torch.export.Dim("batch")}
    further = [(rows,) * (len(examples) - 2)] * (len(examples) > 2)
    program = torch.export.export(module, examples, dynamic_shapes=(rows, rows, *further))
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)  # It holds paths of this machine.
    return program


def _onnx(program: "ExportedProgram", module: "Standalone", description: str) -> bytes:
    import torch

    converted = torch.onnx.export(
        program,
        input_names=list(module.inputs),
        output_names=module.outputs,
        dynamic_shapes=({0: "batch"},) * len(module.inputs),
        dynamo=True,
        verbose=False,
    )
    assert converted is not None
    converted.model.producer_name, converted.model.doc_string = NETWORK_MARK, description
    return bytes(converted.model_proto.SerializeToString())


def _pt2(program: "ExportedProgram", module: "Standalone", description: str) -> bytes:
    import torch

    torch.export.save(program, file := io.BytesIO(), extra_files={f"{NETWORK_MARK}.json": description})
    return file.getvalue()


@contextmanager
def _exporting(what: str) -> Iterator[None]:
    """Keep the exporters' own logs from the user, and turn their failure into a message of one line."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        rule = "A network may not branch on a tensor's values, and counts rows with x.shape[0], not len(x)."
        raise InputError(f"torch cannot export {what}. {rule} torch says: {cause}") from error
    finally:
        logging.disable(before)
