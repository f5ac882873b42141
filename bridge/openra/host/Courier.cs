using OpenRA.Network;

namespace OpenRALeague;

/// <summary>An order that was accepted, translated into the OpenRA orders that a person's clicks would give.</summary>
/// <param name="Watch">It is called just before the orders are resolved. The function that it returns is called just after, and says whether they took effect.</param>
/// <param name="Stands">It says whether a delayed request is still valid, in the cases that OpenRA does not check itself.</param>
sealed record Request(Order[] Orders, Func<Func<bool>> Watch, Func<bool> Stands = null);

/// <summary>Carries one seat's Requests to the game.</summary>
interface ICourier
{
	/// <summary>The most ticks that pass before a Request takes effect.</summary>
	int Latency { get; }

	void Send(Request request);
}

/// <summary>Resolves orders in this process after a fixed number of ticks, or at once. They pass OpenRA's validators.</summary>
sealed class LocalCourier(Player player, OrderManager manager, int latency) : ICourier
{
	readonly World world = player.World;
	readonly Ledger ledger = player.PlayerActor.Trait<Ledger>();
	readonly Queue<(int Tick, Request Request)> waiting = [];

	public int Latency => latency;

	public void Send(Request request)
	{
		if (latency == 0)
			Resolve(request, request.Orders);
		else
			waiting.Enqueue((world.WorldTick + latency, request));
	}

	public void Deliver()
	{
		while (waiting.TryPeek(out var next) && next.Tick <= world.WorldTick)
		{
			var request = waiting.Dequeue().Request;

			// The orders are serialised as on the network, which drops those whose actors no longer exist.
			if (request.Stands?.Invoke() != false)
				Resolve(request, new OrderPacket(request.Orders).GetOrders(world));
		}
	}

	void Resolve(Request request, IEnumerable<Order> orders)
	{
		var tookEffect = request.Orders.Length == 0 ? request.Watch() : null;
		foreach (var order in orders)
		{
			if (order.Subject.IsDead || !Array.TrueForAll(world.OrderValidators, each => each.OrderValidation(manager, world, player.ClientIndex, order)))
				return;

			tookEffect ??= request.Watch();
			order.Subject.ResolveOrder(order);
		}

		if (tookEffect?.Invoke() == true)
			ledger.Totals.Executed++;
	}
}
