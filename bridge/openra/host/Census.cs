namespace OpenRALeague;

/// <summary>Counts the actors that a game has held, by OpenRA's names, which Frames lump together outside the roster.</summary>
sealed class Census
{
	public readonly Dictionary<string, int> Counts = [];

	public Census(World world) => world.ActorAdded += actor => Counts[actor.Info.Name] = Counts.GetValueOrDefault(actor.Info.Name) + 1;
}
