using OpenRA.Mods.Common.Activities;
using OpenRA.Network;

namespace OpenRALeague;

/// <summary>One side of a Match: takes its orders and writes its Frames.</summary>
sealed class Seat
{
	public readonly Ledger Ledger;

	readonly int index;
	readonly Faction faction;
	readonly Player player;
	readonly Roll roll;
	readonly Grid grid;
	readonly Sight sight;
	readonly OrderDesk desk;
	readonly PlayerResources resources;
	readonly PowerManager power;
	readonly ActorInfo[] roster;

	public Seat(int index, Faction faction, Player player, Roll roll, Grid grid, OrderManager manager)
	{
		(this.index, this.faction, this.player, this.roll, this.grid) = (index, faction, player, roll, grid);
		resources = player.PlayerActor.Trait<PlayerResources>();
		power = player.PlayerActor.Trait<PowerManager>();
		roster = Array.ConvertAll(Layout.RosterNames, name => player.World.Map.Rules.Actors.GetValueOrDefault(name));
		Ledger = player.PlayerActor.Trait<Ledger>();
		Ledger.Open(roll, roll.Players[1 - index]);
		sight = new Sight(player, grid);
		desk = new OrderDesk(player, manager, roll, grid, sight, Ledger, roster);
	}

	public void Give(in OrderRecord order)
	{
		if (desk.Take(order))
			Ledger.Totals.Accepted++;
		else
			Ledger.Totals.Rejected++;
	}

	public void Write(ref Frame frame)
	{
		frame.Faction = (byte)faction;
		frame.Cash = resources.GetCashAndResources();
		frame.PowerSupply = power.PowerProvided;
		frame.PowerDrain = power.PowerDrained;
		frame.Totals = Ledger.Totals;
		frame.Totals.Spent = Ledger.Spent(resources);
		frame.Overflow = 0;
		WriteProduction(ref frame);
		WriteOwn(ref frame);
		WriteEnemies(ref frame);
		sight.Write(ref frame);
	}

	void WriteProduction(ref Frame frame)
	{
		frame.Queued = default;
		for (var role = 0; role < Layout.Queues; role++)
		{
			var items = Ledger.Items(role);
			ref var queue = ref frame.Queues[role];
			queue = new QueueRecord { Kind = Layout.NoKind, Length = (ushort)items.Count };
			foreach (var item in items)
			{
				queue.Unpaid += item.RemainingCost;
				if (Array.IndexOf(Layout.RosterNames, item.Item) is var kind and >= 0 && frame.Queued[kind] < byte.MaxValue)
					frame.Queued[kind]++;
			}

			if (items is [var first, ..])
			{
				var actor = player.World.Map.Rules.Actors[first.Item];
				queue.Kind = (byte)(Roll.KindOf(actor) ?? Kind.OtherBuilding + role);
				queue.Progress = (byte)(100 * (first.TotalTime - first.RemainingTime) / first.TotalTime);
				queue.Ready = first.Done && actor.HasTraitInfo<BuildingInfo>();
			}
		}

		for (var kind = 0; kind < roster.Length; kind++)
			frame.Buildable[kind] = (byte)(desk.CanProduce(kind) ? 1 : 0);
	}

	void WriteOwn(ref Frame frame)
	{
		roll.Sweep(index);
		var count = 0;
		foreach (var piece in roll.Pieces[index])
		{
			if (!piece.Present)
				continue;

			var record = Record(piece, piece.Actor.CenterPosition, piece.Health.HP);
			record.Idle = IsIdle(piece);
			record.Repairing = piece.Repair?.Repairers.Count > 0;
			Append(frame.Own, ref count, ref frame.Overflow, record);
		}

		Finish(frame.Own, ref frame.OwnCount, count);
	}

	void WriteEnemies(ref Frame frame)
	{
		var count = 0;
		foreach (var piece in roll.Pieces[1 - index])
		{
			var target = sight.Find(piece);
			if (target.FrozenActor is { } frozen)
			{
				var record = Record(piece, frozen.CenterPosition, Sight.RememberedHitPoints(piece, frozen));
				record.Remembered = true;
				Append(frame.Enemies, ref count, ref frame.Overflow, record);
			}
			else if (target.Actor is { } actor)
			{
				if (piece.Building != null)
					Sight.Note(piece, player);
				Append(frame.Enemies, ref count, ref frame.Overflow, Record(piece, actor.CenterPosition, piece.Health.HP));
			}
		}

		Finish(frame.Enemies, ref frame.EnemyCount, count);
	}

	static bool IsIdle(Piece piece) => piece.Building == null && piece.Actor.CurrentActivity switch
	{
		null => true,
		FindAndDeliverResources work => work.LastSearchFailed && piece.Harvester.IsEmpty,

		// Every attack activity has this interface. One that was not ordered is a unit firing from where it stands.
		var attack when attack is IActivityNotifyStanceChanged => attack != piece.Ordered && attack.NextActivity == null,
		_ => false,
	};

	ActorRecord Record(Piece piece, WPos position, int hitPoints)
	{
		var (x, y) = grid.Of(position);
		var percent = (100L * hitPoints + piece.Health.MaxHP - 1) / piece.Health.MaxHP;
		return new ActorRecord { Id = piece.Id, X = x, Y = y, Value = (ushort)piece.Value, Kind = (byte)piece.Kind, Health = (byte)percent };
	}

	static void Append(Span<ActorRecord> table, ref int count, ref int overflow, in ActorRecord record)
	{
		if (count < table.Length)
			table[count++] = record;
		else
			overflow++;
	}

	/// <summary>Clears the rows that the table has shrunk by, so that equal Frames are equal bytes.</summary>
	static void Finish(Span<ActorRecord> table, ref int shown, int count)
	{
		if (count < shown)
			table[count..shown].Clear();
		shown = count;
	}
}
