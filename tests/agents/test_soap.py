import torch

from openra_league.agents.algorithms import soap
from openra_league.agents.algorithms.optimiser import make_optimiser
from openra_league.agents.algorithms.soap import Soap
from openra_league.agents.networks.devices import torch_threads
from openra_league.bridge.threads import Threads


def remaining_error(name, steps=800):
    """Of a noisy linear fit whose inputs rise and fall together, as a share of the first error."""
    rng = torch.Generator().manual_seed(0)
    turn = torch.linalg.qr(torch.randn(12, 12, generator=rng)).Q
    true, weight = torch.randn(4, 12, generator=rng), torch.zeros(4, 12, requires_grad=True)
    optimiser = make_optimiser(name, [{"params": [weight], "names": ["weight"], "share": 1}], {})
    with torch_threads(1):
        for step in range(steps):
            weight.grad = None
            inputs = torch.randn(256, 12, generator=rng) * torch.logspace(0, -1.5, 12) @ turn
            (inputs @ (weight - true).T + torch.randn(256, 4, generator=rng)).square().mean().backward()
            optimiser.step(0.05 * (1 - step / steps))
    return float((weight.detach() - true).norm() / true.norm())


def test_soap_finds_the_weights_of_correlated_inputs_sooner_than_adam():
    assert remaining_error("soap") < 0.5 * remaining_error("adam")


def test_a_vector_gets_adams_steps():
    ours, theirs = (torch.ones(5, requires_grad=True) for _ in range(2))
    soap = make_optimiser("soap", [{"params": [ours], "names": ["bias"], "share": 1}], {})
    adam = torch.optim.Adam([theirs], lr=0.01, betas=(0.9, 0.99), eps=1e-7)
    for gradient in torch.randn(30, 5, generator=torch.Generator().manual_seed(0)):
        ours.grad, theirs.grad = gradient, gradient.clone()
        soap.step(0.01)
        adam.step()
    torch.testing.assert_close(ours, theirs)


def test_a_matrix_of_doubles_moves_as_one_of_floats_does():
    weights = [torch.zeros(3, 4, dtype=dtype) for dtype in (torch.float32, torch.float64)]
    soap = Soap([{"params": weights, "lr": 0.1}])
    for gradient in torch.randn(12, 3, 4, generator=torch.Generator().manual_seed(0)):
        for weight in weights:
            weight.grad = gradient.to(weight.dtype)
        soap.step()
    assert weights[0].abs().max() > 0.1 and torch.allclose(weights[0], weights[1].float(), atol=1e-5)


def test_threads_that_share_a_large_product_move_the_weights_as_one_thread_does(monkeypatch):
    def moved(workers):
        weight = torch.zeros(6, 9)
        optimiser = Soap([{"params": [weight], "lr": 0.1}], threads=Threads(workers))
        for weight.grad in torch.randn(12, 6, 9, generator=torch.Generator().manual_seed(0)):
            optimiser.step()
        return weight

    whole = moved(1)
    monkeypatch.setattr(soap, "_BLOCK_WORK", 10)
    assert torch.equal(moved(1), moved(3))
    torch.testing.assert_close(moved(3), whole, atol=1e-3, rtol=0)
