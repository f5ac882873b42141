using OpenRA.Graphics;
using OpenRA.Network;
using OpenRA.Support;

namespace OpenRALeague;

/// <summary>One game, from its lobby to its last tick.</summary>
sealed class Match : IDisposable
{
	public readonly World World;
	public readonly Player[] Players;
	public readonly Recording Recording;

	static readonly IRenderable[] Picture = [NullDevice.Of<IRenderable>()];

	readonly OrderManager manager;
	readonly WorldRenderer renderer;
	readonly Seat[] seats;
	readonly LocalCourier[] couriers;

	public Match(Runtime runtime, Config config, GameSpec game)
	{
		var map = runtime.Maps.Open(game.Map);
		Game.CosmeticRandom = new MersenneTwister(game.Seed);
		manager = Lobby.Open(config, game, map);
		Internals.SetOrderManager(manager);
		World = manager.World = Internals.NewWorld(map.Uid, runtime.Mod, manager, WorldType.Regular);
		if (World.Map.InvalidCustomRules)
			throw new MapException($"its rules do not load: {World.Map.InvalidCustomRulesException.GetBaseException().Message}");

		Players = World.Players.Where(player => player.Playable && !player.NonCombatant).ToArray();
		Recording = new Recording(World);
		DrawOnly.SkipTicks(World);
		renderer = Internals.NewRenderer(runtime.Mod, World);
		World.LoadComplete(renderer);
		World.PostLoadComplete(renderer);

		var roll = new Roll(World, Players);
		var grid = new Grid(World.Map);
		var derricks = Derrick.AllOf(World);
		couriers = Players.Select((player, index) => new LocalCourier(player, manager, game.Seats[index].Latency)).ToArray();
		seats = couriers.Select((courier, index) => new Seat(index, roll, derricks, courier)).ToArray();
		foreach (var placement in game.Placements)
			Place(placement, grid.Cell(placement.X, placement.Y));
		for (var tick = 0; tick < Seat.SetupTicks; tick++)
			Tick();
	}

	bool Over => Seat.Decided(Players);

	public void Give(int seat, ReadOnlySpan<OrderRecord> orders)
	{
		if (Players[seat].IsBot || Over)
			return;

		// Within a tick, all of one seat's orders come before the other's, as they do in a replay.
		foreach (var order in orders)
			seats[seat].Give(order);
		couriers[seat].Deliver();
	}

	public void Advance(int ticks)
	{
		for (var tick = 0; tick < ticks && !Over && !World.IsGameOver; tick++)
			Tick();
		CheckScript();
	}

	/// <summary>Throws if the map's script has ended the game without a winner, after which no tick would pass.</summary>
	public void CheckScript()
	{
		if (World.IsGameOver && !Over)
			throw new MapException(Scripts.Failure(World));
	}

	public unsafe void Write(Reply* reply)
	{
		for (var seat = 0; seat < seats.Length; seat++)
			seats[seat].Write(ref reply->Frames[seat]);
	}

	public void Dispose()
	{
		renderer.Dispose();
		manager.Dispose();
		Internals.ForgetDelayedActions();
		TextNotificationsManager.Clear();
	}

	void Tick()
	{
		foreach (var courier in couriers)
			courier.Deliver();
		manager.TickImmediate();
		if (!manager.TryTick())
			throw new InvalidOperationException($"OpenRA is waiting for orders at tick {World.WorldTick}.");

		World.Tick();
		foreach (var seat in seats)
			seat.Ledger.Audit();
		foreach (var player in Players)
			MarkAsDrawn(player.FrozenActorLayer);
	}

	/// <summary>
	/// GPS updates the health and the owner of a building under fog, but only if the client has drawn that building.
	/// A match draws nothing, so this marks the buildings that a client would have drawn.
	/// </summary>
	static void MarkAsDrawn(FrozenActorLayer layer)
	{
		foreach (var frozen in Internals.FrozenActors(layer).Values)
			if (frozen.NeedRenderables)
				(frozen.NeedRenderables, frozen.Renderables) = (false, Picture);
	}

	void Place(PlacementSpec placement, CPos cell)
	{
		var inits = new TypeDictionary { new OwnerInit(Players[placement.Seat]), new LocationInit(cell), new SkipMakeAnimsInit() };
		var shares = World.Map.Rules.Actors[placement.Actor].TraitInfoOrDefault<IOccupySpaceInfo>()?.SharesCell == true;
		if (shares && World.ActorMap.FreeSubCell(cell) is var free and not SubCell.Invalid)
			inits.Add(new SubCellInit(free));
		if (World.Map.Rules.Actors[placement.Actor].TraitInfoOrDefault<AircraftInfo>() is { } aircraft)
			inits.Add(new CenterPositionInit(World.Map.CenterOfCell(cell) + new WVec(0, 0, aircraft.CruiseAltitude.Length)));
		World.CreateActor(placement.Actor, inits);
	}
}
