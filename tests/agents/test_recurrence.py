import pytest
import torch
from torch.nn.utils.rnn import PackedSequence

from openra_league.agents.networks.recurrence import unroll_gru
from openra_league.bridge.errors import InputError


def torchs_own(gru, inputs, memory, sizes):
    remembered, last = gru(PackedSequence(inputs, torch.tensor(sizes)), memory[None])
    return remembered.data, last[0]


@pytest.mark.parametrize("sizes", [[1, 1], [4, 4, 3, 1, 1], [3] * 40 + [2] * 60])
@pytest.mark.parametrize("width", [1, 7, 16])
@pytest.mark.parametrize("used", [(0,), (1,), (0, 1)], ids=["steps", "last", "both"])
def test_the_compiled_loop_gives_the_outputs_and_gradients_of_torchs_gru(sizes, width, used):
    torch.manual_seed(width)
    gru = torch.nn.GRU(5, width)
    inputs = torch.randn(sum(sizes), 5, requires_grad=True)
    memory = torch.randn(width, sizes[0]).T.requires_grad_()
    weights, before = (torch.randn(sum(sizes), width), torch.randn(sizes[0], width)), memory.detach().clone()

    def results(unroll):
        outputs = unroll(gru, inputs, memory, sizes)
        loss = sum((outputs[index] * weights[index]).sum() for index in used)
        return outputs, torch.autograd.grad(loss, [inputs, memory, *gru.parameters()])

    torch.testing.assert_close(results(unroll_gru), results(torchs_own), rtol=1e-4, atol=1e-4)
    assert memory.equal(before)


@pytest.mark.parametrize(
    ("rows", "memory", "sizes"),
    [(5, (2, 4), [2, 2]), (4, (1, 4), [2, 2]), (4, (2, 3), [2, 2]), (1, (2, 4), [2, -1])],
)
def test_sizes_that_do_not_fit_the_rows_or_the_memory_are_refused(rows, memory, sizes):
    with pytest.raises(InputError, match="don't fit the sizes"):
        unroll_gru(torch.nn.GRU(3, 4), torch.zeros(rows, 3), torch.zeros(memory), sizes)
