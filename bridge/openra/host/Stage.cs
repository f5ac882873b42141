using OpenRA.Graphics;
using OpenRA.Mods.Cnc.Traits;

namespace OpenRALeague;

/// <summary>The world trait that prepares a game for the host. It is created after the other traits that use World.LocalRandom.</summary>
public sealed class StageInfo : TraitInfo, IRulesetLoaded, NotBefore<ResourceRendererInfo>, NotBefore<WithResourceAnimationInfo>, NotBefore<WeatherOverlayInfo>
{
	public override object Create(ActorInitializer init) => new Stage(init.World);

	public void RulesetLoaded(Ruleset rules, ActorInfo info)
	{
		foreach (var actor in rules.Actors.Values)
			DrawOnly.Drop(actor);
	}
}

/// <summary>
/// Makes OpenRA's bots repeatable. They draw from World.LocalRandom, which is seeded from the clock and
/// shared with traits that only draw. Its state is set afresh just before each of their turns.
/// </summary>
public sealed class Stage : ITick, IWorldLoaded
{
	readonly World world;
	readonly bool hasBots;

	public Stage(World world)
	{
		this.world = world;
		hasBots = world.LobbyInfo.Clients.Any(client => client.IsBot);
		Reseed();
		Scripts.AddMissionLabel(Game.ModData);
	}

	public void WorldLoaded(World w, WorldRenderer wr) => Reseed();

	// The world's traits tick before the players'.
	void ITick.Tick(Actor self)
	{
		if (hasBots)
			Reseed();
	}

	void Reseed()
	{
		var key = (ulong)world.LobbyInfo.GlobalSettings.RandomSeed << 32 | (uint)world.WorldTick;
		var state = Internals.State(world.LocalRandom);
		for (var i = 0; i < state.Length; i++)
		{
			// SplitMix64.
			var z = key += 0x9E3779B97F4A7C15;
			z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
			z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
			state[i] = (uint)(z >> 32);
		}

		// At position 0 the Mersenne Twister would first regenerate its whole state, which is slow.
		Internals.Position(world.LocalRandom) = 1;
	}
}
