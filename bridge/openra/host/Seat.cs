using OpenRA.Mods.Common.Activities;

namespace OpenRALeague;

/// <summary>One side of a game: takes its orders and writes its Frames.</summary>
sealed class Seat
{
	/// <summary>OpenRA works out sight and what is buildable during a tick, so one runs before the first Frame.</summary>
	public const int SetupTicks = 1;

	public readonly Ledger Ledger;

	readonly int index;
	readonly Player player;
	readonly Roll roll;
	readonly Grid grid;
	readonly Sight sight;
	readonly Production production;
	readonly Derricks derricks;
	readonly Powers powers;
	readonly OrderDesk desk;
	readonly ICourier courier;
	readonly PlayerResources resources;
	readonly PowerManager power;

	public Seat(int index, Roll roll, Derrick[] oil, ICourier courier)
	{
		(this.index, this.roll, this.courier) = (index, roll, courier);
		player = roll.Players[index];
		var enemy = roll.Players[1 - index];
		grid = new Grid(player.World.Map);
		resources = player.PlayerActor.Trait<PlayerResources>();
		power = player.PlayerActor.Trait<PowerManager>();
		Ledger = player.PlayerActor.Trait<Ledger>();
		Ledger.Open(roll, enemy);
		sight = new Sight(player, grid);
		var sites = new Sites(player, roll, grid, sight, courier.Latency);
		production = new Production(player, Ledger, sites);
		derricks = new Derricks(player, grid, oil);
		powers = new Powers(player, enemy, roll.Pieces[1 - index], grid);
		desk = new OrderDesk(player, roll, grid, sight, sites, production, derricks, powers, courier.Latency);
	}

	public static Faction FactionOf(Player player) => player.Faction.Side == "Soviet" ? Faction.Soviet : Faction.Allies;

	/// <summary>A map's script can declare a winner without defeating the other player.</summary>
	public static bool Beaten(Player player, Player enemy) => player.WinState == WinState.Lost || enemy.WinState == WinState.Won;

	/// <summary>Whether either player is beaten. World.IsGameOver follows only after a delay by the wall clock.</summary>
	public static bool Decided(Player[] players) => Beaten(players[0], players[1]) || Beaten(players[1], players[0]);

	public void Give(in OrderRecord order)
	{
		if (desk.Take(order) is { } request)
		{
			Ledger.Totals.Accepted++;
			courier.Send(request);
		}
		else
			Ledger.Totals.Rejected++;
	}

	public void Write(ref Frame frame)
	{
		var enemy = roll.Players[1 - index];
		var (own, theirs) = (player.WinState, enemy.WinState);
		frame.Tick = player.World.WorldTick - SetupTicks;
		frame.Lost = Beaten(player, enemy);
		frame.Won = !frame.Lost && Beaten(enemy, player);

		// A player whose game is over is shown the whole map, which its last Frame must not give away.
		player.WinState = enemy.WinState = WinState.Undefined;
		WriteView(ref frame);
		(player.WinState, enemy.WinState) = (own, theirs);
	}

	void WriteView(ref Frame frame)
	{
		frame.Faction = (byte)FactionOf(player);
		frame.Cash = resources.GetCashAndResources();
		frame.PowerSupply = power.PowerProvided;
		frame.PowerDrain = power.PowerDrained;
		frame.Totals = Ledger.Totals;
		frame.Totals.Spent = Ledger.Spent(resources);
		frame.Overflow = 0;
		production.Write(ref frame);
		WriteOwn(ref frame);
		WriteEnemies(ref frame);
		sight.Write(ref frame);
		powers.Write(ref frame);
		derricks.Write(ref frame, gps: frame.Powers[(int)SupportPower.Gps].Ready);
	}

	void WriteOwn(ref Frame frame)
	{
		roll.Sweep(index);
		var count = 0;
		foreach (var piece in roll.Pieces[index])
		{
			if (!piece.Present)
				continue;

			var record = Record(piece, piece.Looks, piece.Actor.CenterPosition, piece.Health.HP);
			record.Idle = IsIdle(piece);
			record.Repairing = piece.Repair?.Repairers.Count > 0;
			record.Ammo = (byte)(piece.Ammo?.CurrentAmmoCount ?? 0);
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
				var record = Record(piece, piece.LooksToEnemy, frozen.CenterPosition, Sight.RememberedHitPoints(piece, frozen));
				record.Remembered = true;
				Append(frame.Enemies, ref count, ref frame.Overflow, record);
			}
			else if (target.Actor is { } actor)
			{
				if (piece.Building != null)
					Sight.Note(piece, player);
				Append(frame.Enemies, ref count, ref frame.Overflow, Record(piece, piece.LooksToEnemy, actor.CenterPosition, piece.Health.HP));
			}
		}

		Finish(frame.Enemies, ref frame.EnemyCount, count);
	}

	static bool IsIdle(Piece piece) => piece.Building == null && piece.Actor.CurrentActivity switch
	{
		null or FlyIdle { NextActivity: null } => true,
		FindAndDeliverResources work => work.LastSearchFailed && piece.Harvester.IsEmpty,

		// Every attack activity has this interface. An attack that was not ordered means that the unit fires from where it stands.
		var attack when attack is IActivityNotifyStanceChanged => attack != piece.Ordered && attack.NextActivity == null,
		_ => false,
	};

	ActorRecord Record(Piece piece, Looks looks, WPos position, int hitPoints)
	{
		var (x, y) = grid.Of(position);
		var percent = (100L * hitPoints + piece.Health.MaxHP - 1) / piece.Health.MaxHP;
		return new ActorRecord
		{
			Id = piece.Id, X = x, Y = y, Value = (ushort)looks.Value, Kind = (byte)looks.Kind, Health = (byte)percent,
			Landed = piece.Aircraft != null && player.World.Map.DistanceAboveTerrain(position).Length < piece.Aircraft.Info.MinAirborneAltitude,
		};
	}

	static void Append(Span<ActorRecord> table, ref int count, ref int overflow, in ActorRecord record)
	{
		if (count < table.Length)
			table[count++] = record;
		else
			overflow++;
	}

	/// <summary>Zeroes the rows that are no longer used, so that equal Frames have equal bytes.</summary>
	static void Finish(Span<ActorRecord> table, ref int shown, int count)
	{
		if (count < shown)
			table[count..shown].Clear();
		shown = count;
	}
}
