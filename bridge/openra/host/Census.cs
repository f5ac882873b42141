using OpenRA.Network;

namespace OpenRALeague;

public sealed class CensusInfo : TraitInfo
{
	public override object Create(ActorInitializer init) => new Census(init.World);
}

/// <summary>Counts a game's actors and orders by OpenRA's names. Frames lump together all that is outside the roster.</summary>
sealed class Census : IValidateOrder
{
	public readonly Dictionary<string, int> Counts = [];

	public Census(World world) => world.ActorAdded += actor => Count(actor.Info.Name);

	bool IValidateOrder.OrderValidation(OrderManager orderManager, World world, int clientId, Order order)
	{
		Count(order.OrderString);
		return true;
	}

	void Count(string name) => Counts[name] = Counts.GetValueOrDefault(name) + 1;
}
