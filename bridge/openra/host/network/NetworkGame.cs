using System.Runtime.InteropServices;
using OpenRA.Network;

namespace OpenRALeague;

/// <summary>The agent's side of a network game. Only its own Frames are ever written. Seats go by spawn point.</summary>
sealed class NetworkGame
{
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

	public NetworkGame(OrderManager manager, Mailbox mail, int decisionTicks, string mapFile, bool waitsForAgent)
	{
		(this.manager, world, this.mail, this.decisionTicks, this.waitsForAgent) = (manager, manager.World, mail, decisionTicks, waitsForAgent);
		players = [.. world.Players.Where(player => player.Playable && !player.NonCombatant).OrderBy(player => player.SpawnPoint)];
		own = Array.IndexOf(players, world.LocalPlayer);
		roll = new Roll(world, players);
		courier = new NetworkCourier(manager);
		seat = new Seat(own, roll, Derrick.AllOf(world), courier);

		// Kills are counted by the victim's owner.
		theirs = Opponent.PlayerActor.Trait<Ledger>();
		theirs.Open(roll, world.LocalPlayer);

		var options = world.LobbyInfo.GlobalSettings;
		mail.Post(new
		{
			What = "started",
			Seat = own,
			Latency = world.GameSpeed.OrderLatency * options.NetFrameInterval + 1,
			Seed = options.RandomSeed & int.MaxValue,
			Map = MapExport.Of(mapFile, world, players),
			Players = players.Select(player => new { Name = player.PlayerName, Bot = player.BotType, Faction = Seat.FactionOf(player), player.Handicap }).ToList(),
		});
	}

	/// <summary>A side has been beaten, and the agent has been told.</summary>
	public bool Decided { get; private set; }

	Player Opponent => players[1 - own];

	/// <summary>False while another client's orders are awaited.</summary>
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

	/// <summary>A tick without the agent. The world must keep up with the frames, as each of them sends its hash.</summary>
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

	void Report(bool ticked)
	{
		seat.Ledger.Audit();
		theirs.Audit();
		Decided = Array.Exists(players, player => player.WinState == WinState.Lost);
		if (Decided || (ticked && (world.WorldTick - Seat.SetupTicks) % decisionTicks == 0))
		{
			roll.Sweep(1 - own);
			seat.Write(ref frame[0]);
			mail.Post(new { What = "frame", Bytes = MemoryMarshal.AsBytes(frame.AsSpan()).ToArray(), OpponentLost = Opponent.WinState == WinState.Lost });
			unanswered = !Decided;
		}

		// Its last orders, a surrender perhaps, may still be on their way.
		var client = world.LobbyInfo.ClientWithIndex(Opponent.ClientIndex);
		if (world.LobbyInfo.ClientWithIndex(client.IsBot ? client.BotControllerClientIndex : client.Index).State == Session.ClientState.Disconnected)
			lastFrame ??= manager.NetFrameNumber + 2 * world.GameSpeed.OrderLatency + 1;
		if (!Decided && manager.NetFrameNumber > lastFrame)
			throw new StopException($"the opponent left at tick {world.WorldTick} without surrendering");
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

	/// <summary>To be called once the order that arrived last has been resolved.</summary>
	public void Settle()
	{
		if (tookEffect?.Invoke() == true)
			ledger.Totals.Executed++;
		tookEffect = null;
	}

	// Orders come back in the order sent, but for those whose actor is gone.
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
