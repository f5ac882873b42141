using OpenRA.Activities;
using OpenRA.Mods.Common.Traits.Render;

namespace OpenRALeague;

/// <summary>An actor that Frames can show, for as long as one seat owns it.</summary>
sealed class Piece(Actor actor, int id, Kind kind)
{
	public readonly Actor Actor = actor;
	public readonly Player Owner = actor.Owner;
	public readonly int Id = id;
	public readonly Kind Kind = kind;
	public readonly int Value = actor.Info.TraitInfoOrDefault<ValuedInfo>()?.Cost ?? 0;
	public readonly Health Health = actor.Trait<Health>();
	public readonly BuildingInfo Building = actor.Info.TraitInfoOrDefault<BuildingInfo>();
	public readonly RepairableBuilding Repair = actor.TraitOrDefault<RepairableBuilding>();
	public readonly Harvester Harvester = actor.TraitOrDefault<Harvester>();
	public readonly Aircraft Aircraft = actor.OccupiesSpace as Aircraft;
	public readonly AmmoPool Ammo = actor.OccupiesSpace is Aircraft ? actor.TraitsImplementing<AmmoPool>().FirstOrDefault() : null;

	/// <summary>What its last order set it to do, as opposed to what it took up by itself.</summary>
	public Activity Ordered;

	/// <summary>The tick by which the last order to repair it has arrived.</summary>
	public int RepairArrives = -1;

	/// <summary>A building's hit points when the enemy last saw it, and those of its frozen copy at that time.</summary>
	public (int Seen, int Frozen) LastSighting;

	public bool Gone => Actor.IsDead || Actor.Owner != Owner;
	public bool Present => !Gone && Actor.IsInWorld;
}

/// <summary>Each seat's pieces, oldest first. Ids count per seat, so that one's own tell nothing of the enemy's.</summary>
sealed class Roll
{
	public readonly Player[] Players;
	public readonly List<Piece>[] Pieces = [[], []];

	readonly int[] issued = new int[Layout.Seats];
	readonly Dictionary<Actor, Piece> byActor = [];
	readonly Dictionary<int, Piece> byId = [];

	public Roll(World world, Player[] players)
	{
		Players = players;

		foreach (var actor in world.Actors)
			Enrol(actor);

		// Also raised when an actor changes hands, or leaves a transport.
		world.ActorAdded += Enrol;
	}

	public Piece Find(int id) => byId.GetValueOrDefault(id);
	public Piece Find(Actor actor) => byActor.GetValueOrDefault(actor);

	/// <summary>Forget the pieces that are gone, unless the enemy still believes in them.</summary>
	public void Sweep(int seat)
	{
		var memory = Players[1 - seat].FrozenActorLayer;
		Pieces[seat].RemoveAll(piece =>
		{
			if (!piece.Gone || (piece.Building != null && memory.FromID(piece.Actor.ActorID)?.Owner == piece.Owner))
				return false;

			byId.Remove(piece.Id);
			if (Find(piece.Actor) == piece)
				byActor.Remove(piece.Actor);
			return true;
		});
	}

	void Enrol(Actor actor)
	{
		var seat = Array.IndexOf(Players, actor.Owner);
		if (seat < 0 || Find(actor)?.Owner == actor.Owner || KindOf(actor.Info) is not { } kind)
			return;

		var piece = new Piece(actor, Layout.Seats * issued[seat]++ + seat + 1, kind);
		Pieces[seat].Add(piece);
		byActor[actor] = byId[piece.Id] = piece;
	}

	/// <summary>Null for wrecks, mines, cameras and the like.</summary>
	public static Kind? KindOf(ActorInfo actor)
	{
		if (Array.IndexOf(Layout.RosterNames, actor.Name) is var index and >= 0)
			return (Kind)index;
		if (!actor.HasTraitInfo<HealthInfo>() || actor.HasTraitInfo<HuskInfo>() || actor.HasTraitInfo<FallsToEarthInfo>())
			return null;
		if (actor.HasTraitInfo<BuildingInfo>())
			return actor.HasTraitInfo<AttackBaseInfo>() ? Kind.OtherDefence : Kind.OtherBuilding;
		if (actor.HasTraitInfo<AircraftInfo>())
			return Kind.Aircraft;
		if (actor.TraitInfoOrDefault<MobileInfo>() is not { } mobile)
			return null;
		if (mobile.LocomotorInfo.TerrainSpeeds.ContainsKey("Water"))
			return Kind.Ship;
		return actor.HasTraitInfo<WithInfantryBodyInfo>() ? Kind.OtherInfantry : Kind.OtherVehicle;
	}
}
