using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Threading;
using OpenRA;
using OpenRA.Network;

/// <summary>
/// Joins a server on loopback, does what the lines on standard input say, and reports what it sees. In a game it unpacks
/// its MCV and builds a power plant and a barracks, each of which has a build-up.
/// </summary>
sealed class Person(int port, string password, bool hurry)
{
	readonly ConcurrentQueue<string> lines = [];
	OrderManager manager;
	int read;
	int lastChore = -1;

	public void Play()
	{
		new Thread(() =>
		{
			while (Console.ReadLine() is { } line)
				lines.Enqueue(line);
			lines.Enqueue("quit");
		}) { IsBackground = true }.Start();

		Game.LobbyInfoChanged += ReportLobby;
		Game.AfterGameStart += () => Client.Report(new { what = "started" });
		manager = Game.JoinServer(new ConnectionTarget("127.0.0.1", port), password, recordReplay: false);
		var connection = (NetworkConnection)manager.Connection;
		int? defeat = null;

		// A person stays on the score screen, where the client goes on comparing hashes.
		while (connection.ConnectionState != ConnectionState.NotConnected && Obey())
		{
			var before = manager.LocalFrameNumber;
			Client.Tick(hurry);
			ReportChat();
			if (manager.World != null && Array.Exists(Client.Players, player => player.WinState == WinState.Lost))
				defeat ??= manager.World.WorldTick;
			if (manager.World?.LocalPlayer is { } me)
				DoChores(manager.World, me);
			if (manager.LocalFrameNumber != before)
				continue;

			// The server holds what it has to send until it hears from us, or for 100 ms.
			Thread.Sleep(hurry && manager.GameStarted ? 1 : 5);
			if (hurry && manager.GameStarted)
				manager.Connection.SendImmediate([]);
		}

		Client.Report(new
		{
			what = "over",
			in_sync = !manager.IsOutOfSync,
			defeat,
			state = manager.World?.LocalPlayer?.WinState.ToString(),
			error = manager.ServerError,
		});
		manager.Dispose();
	}

	void ReportChat()
	{
		for (; read < TextNotificationsManager.Notifications.Count; read++)
			Client.Report(new { what = "chat", name = TextNotificationsManager.Notifications[read].Prefix, text = TextNotificationsManager.Notifications[read].Text });
	}

	void ReportLobby()
	{
		// One tick may bring both, and tests wait for them in the order in which the server sent them.
		ReportChat();
		Client.Report(new
		{
			what = "lobby",
			map = Game.ModData.MapCache[manager.LobbyInfo.GlobalSettings.Map].Title,
			me = manager.Connection.LocalClientId,
			clients = manager.LobbyInfo.Clients.Select(client =>
				new { index = client.Index, name = client.Name, slot = client.Slot, state = client.State.ToString(), admin = client.IsAdmin }),
		});
	}

	bool Obey()
	{
		while (lines.TryDequeue(out var line))
		{
			var (verb, rest) = (line.Split(' ')[0], string.Join(' ', line.Split(' ')[1..]));
			if (verb == "quit")
				return false;

			manager.IssueOrder(verb switch
			{
				"chat" => Order.Chat(System.Text.Json.JsonSerializer.Deserialize<string>(rest)),
				"pause" => Order.FromTargetString("PauseGame", "Pause", false),
				"resume" => Order.FromTargetString("PauseGame", "UnPause", false),
				"surrender" => new Order("Surrender", manager.World.LocalPlayer.PlayerActor, false),
				"map" => Order.Command("map " + (Game.ModData.MapCache.FirstOrDefault(map => map.Title == rest)?.Uid ?? rest)),
				_ => Order.Command(line),
			});
		}

		return true;
	}

	// OpenRA ignores each of these orders until it can be carried out, and once it has been.
	void DoChores(World world, Player me)
	{
		if (world.WorldTick % 50 != 5 || world.WorldTick == lastChore)
			return;

		lastChore = world.WorldTick;
		Client.Report(new { what = "tick", tick = world.WorldTick });
		var own = world.Actors.Where(actor => actor.Owner == me).ToList();
		foreach (var mcv in own.Where(actor => actor.Info.Name == "mcv"))
			world.IssueOrder(new Order("DeployTransform", mcv, false));

		var plan = new[] { ("powr", new CVec(2, -1)), (me.Faction.Side == "Soviet" ? "barr" : "tent", new CVec(-4, -1)) };
		foreach (var (building, offset) in plan.Where(step => !own.Exists(actor => actor.Info.Name == step.Item1)).Take(1))
		{
			if (world.WorldTick % 300 == 105)
				world.IssueOrder(Order.StartProduction(me.PlayerActor, building, 1));
			world.IssueOrder(new Order("PlaceBuilding", me.PlayerActor, OpenRA.Traits.Target.FromCell(world, me.HomeLocation + offset), false)
			{
				TargetString = building,
				ExtraData = me.PlayerActor.ActorID,
			});
		}
	}
}
