using OpenRA.Activities;

namespace OpenRALeague;

/// <summary>An actor that Frames can show, for as long as one seat owns it.</summary>
sealed class Piece(Actor actor, int id, Looks looks)
{
	public readonly Actor Actor = actor;
	public readonly Player Owner = actor.Owner;
	public readonly int Id = id;
	public readonly Looks Looks = looks;
	public readonly Looks LooksToEnemy = Looks.ToEnemy(actor.Info, actor.World.Map.Rules) ?? looks;
	public readonly Health Health = actor.Trait<Health>();
	public readonly BuildingInfo Building = actor.Info.TraitInfoOrDefault<BuildingInfo>();
	public readonly RepairableBuilding Repair = actor.TraitOrDefault<RepairableBuilding>();
	public readonly Harvester Harvester = actor.TraitOrDefault<Harvester>();
	public readonly Aircraft Aircraft = actor.OccupiesSpace as Aircraft;
	public readonly AmmoPool Ammo = actor.OccupiesSpace is Aircraft ? actor.TraitsImplementing<AmmoPool>().FirstOrDefault() : null;

	/// <summary>The activity that its last order started. Any other activity is one that the unit chose by itself.</summary>
	public Activity Ordered;

	/// <summary>The tick on which the last order to repair it takes effect.</summary>
	public int RepairArrives = -1;

	/// <summary>A building's hit points when the enemy last saw it, and those of its frozen copy at that time.</summary>
	public (int Seen, int Frozen) LastSighting;

	public bool Gone => Actor.IsDead || Actor.Owner != Owner;
	public bool Present => !Gone && Actor.IsInWorld;
}

/// <summary>Each seat's pieces, oldest first. Each seat has its own series of ids, so a player's ids do not reveal how much the enemy has built.</summary>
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

		// This event is also raised when an actor changes hands, or leaves a transport.
		world.ActorAdded += Enrol;
	}

	public Piece Find(int id) => byId.GetValueOrDefault(id);
	public Piece Find(Actor actor) => byActor.GetValueOrDefault(actor);

	/// <summary>Forgets the pieces that are gone, except for buildings that the enemy still remembers under fog.</summary>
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
		if (seat < 0 || Find(actor)?.Owner == actor.Owner || Looks.Of(actor.Info) is not { } looks)
			return;

		var piece = new Piece(actor, Layout.Seats * issued[seat]++ + seat + 1, looks);
		Pieces[seat].Add(piece);
		byActor[actor] = byId[piece.Id] = piece;
	}
}
