using System.Runtime.InteropServices;
using OpenRA.Network;

namespace OpenRALeague;

/// <summary>The agent's side of a network game. Only its own Frames are ever written. Seats are numbered by spawn point.</summary>
sealed class NetworkGame
{
	/// <summary>An opponent who is gone within these five seconds never got to play, as when its game fails to load.</summary>
	const int OpeningTicks = 125;

	readonly OrderManager manager;
	readonly World world;
	readonly Mailbox mail;
	readonly int decisionTicks;
	readonly bool waitsForAgent;
	readonly Player[] players;
	readonly int own;
	readonly Roll roll;
	readonly NetworkCourier courier;
	readonly Seat seat;
	readonly Ledger theirs;
	readonly Frame[] frame = new Frame[1];
	bool unanswered;
	int? lastFrame;

	public NetworkGame(OrderManager manager, Mailbox mail, Config config, string mapFile, bool waitsForAgent)
	{
		(this.manager, world, this.mail, decisionTicks, this.waitsForAgent) = (manager, manager.World, mail, config.DecisionTicks, waitsForAgent);
		players = [.. world.Players.Where(player => player.Playable && !player.NonCombatant).OrderBy(player => player.SpawnPoint)];
		own = Array.IndexOf(players, world.LocalPlayer);
		roll = new Roll(world, players);
		courier = new NetworkCourier(manager);
		seat = new Seat(own, roll, Derrick.AllOf(world), courier);

		// The victim's Ledger counts each kill, so the opponent's is needed too.
		theirs = Opponent.PlayerActor.Trait<Ledger>();
		theirs.Open(roll, world.LocalPlayer);

		var map = MapExport.Of(mapFile, world, players);
		var departures = LeagueRules.Departures(config, world, players, map).ToList();
		if (departures.Count > 0)
			manager.IssueOrder(Order.Chat($"This game counts for no rating: {string.Join("; ", departures)}."));

		var options = world.LobbyInfo.GlobalSettings;
		mail.Post(new
		{
			What = "started",
			Seat = own,
			Latency = world.GameSpeed.OrderLatency * options.NetFrameInterval + 1,
			Seed = options.RandomSeed & int.MaxValue,
			Map = map,
			Departures = departures,
			Country = world.LocalPlayer.Faction.InternalName,
			Players = players.Select(player => new { Name = player.PlayerName, Bot = player.BotType, Faction = Seat.FactionOf(player), player.Handicap }).ToList(),
		});
	}

	/// <summary>Whether a side has been beaten or has forfeited, and the agent has been told.</summary>
	public bool Decided { get; private set; }

	Player Opponent => players[1 - own];

	/// <summary>Gives the agent's orders and runs one tick. Returns false while another client's orders are awaited.</summary>
	public bool Tick()
	{
		while (mail.TakeOrders(wait: unanswered && waitsForAgent) is { } orders)
		{
			unanswered = false;
			foreach (var order in Decided ? [] : orders)
				seat.Give(order);
		}

		if (unanswered && waitsForAgent)
			return true;

		var before = world.WorldTick;
		if (!Advance())
			return false;
		if (!Decided)
			Report(world.WorldTick > before);
		return true;
	}

	/// <summary>Runs one tick without the agent. The world must tick with every network frame, because each frame sends a sync hash.</summary>
	public bool Advance()
	{
		if (!manager.TryTick())
			return false;

		courier.Settle();
		world.Tick();

		// With GPS, what a player remembers of a building depends on whether it was ever drawn.
		world.TickRender(Internals.Renderer);
		return true;
	}

	/// <summary>A server that is not dedicated runs inside the game of client 0, and closes when that client leaves.</summary>
	public void ServerClosed()
	{
		if (!world.LobbyInfo.GlobalSettings.Dedicated && Opponent.ClientIndex == 0)
			OpponentLeft();
	}

	/// <summary>To leave a game is to lose it. A stock bot does not forfeit when the person who ran it leaves.</summary>
	void OpponentLeft()
	{
		if (Decided || Opponent.IsBot || world.WorldTick <= OpeningTicks)
			return;

		Decided = true;
		PostFrame(forfeit: true);
	}

	void PostFrame(bool forfeit)
	{
		roll.Sweep(1 - own);
		seat.Write(ref frame[0]);
		frame[0].Won |= forfeit;
		var opponentLost = forfeit || Seat.Beaten(Opponent, world.LocalPlayer);
		mail.Post(new { What = "frame", Bytes = MemoryMarshal.AsBytes(frame.AsSpan()).ToArray(), OpponentLost = opponentLost, Forfeit = forfeit });
		unanswered = !Decided;
	}

	void Report(bool ticked)
	{
		seat.Ledger.Audit();
		theirs.Audit();
		Decided = Seat.Decided(players);
		if (Decided || (ticked && (world.WorldTick - Seat.SetupTicks) % decisionTicks == 0))
			PostFrame(forfeit: false);

		// The last orders of an opponent who has left may still be on their way, so the game runs on for a few frames.
		var client = world.LobbyInfo.ClientWithIndex(Opponent.ClientIndex);
		if (world.LobbyInfo.ClientWithIndex(client.IsBot ? client.BotControllerClientIndex : client.Index).State == Session.ClientState.Disconnected)
			lastFrame ??= manager.NetFrameNumber + 2 * world.GameSpeed.OrderLatency + 1;
		if (!Decided && manager.NetFrameNumber > lastFrame)
		{
			OpponentLeft();
			throw new StopException(Opponent.IsBot ? "the person who ran the stock bot left" : "the opponent left as the game began");
		}
	}
}

/// <summary>Sends orders through the server, and sees what became of them when they come back.</summary>
sealed class NetworkCourier : ICourier
{
	readonly OrderManager manager;
	readonly Ledger ledger;
	readonly List<Request> sent = [];
	Func<bool> tookEffect;

	public NetworkCourier(OrderManager manager)
	{
		this.manager = manager;
		ledger = manager.World.LocalPlayer.PlayerActor.Trait<Ledger>();
		manager.World.WorldActor.Trait<OrderWatch>().Resolving += Arrive;
	}

	public int Latency => (manager.World.GameSpeed.OrderLatency + 1) * manager.LobbyInfo.GlobalSettings.NetFrameInterval;

	public void Send(Request request)
	{
		manager.IssueOrders(request.Orders);
		if (request.Orders.Length > 0)
			sent.Add(request);
		else if (request.Watch()())
			ledger.Totals.Executed++;
	}

	/// <summary>Counts the last order that arrived as executed if it took effect. Call it after that order has been resolved.</summary>
	public void Settle()
	{
		if (tookEffect?.Invoke() == true)
			ledger.Totals.Executed++;
		tookEffect = null;
	}

	// Orders come back in the order in which they were sent, except that those whose actor is gone never arrive.
	void Arrive(int client, Order order)
	{
		Settle();
		var index = sent.FindIndex(request => request.Orders[^1].Subject == order.Subject && request.Orders[^1].OrderString == order.OrderString);
		if (index < 0)
			return;

		tookEffect = sent[index].Watch();
		sent.RemoveRange(0, index + 1);
	}
}
