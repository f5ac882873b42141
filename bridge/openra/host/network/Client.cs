using System.Net.Sockets;
using System.Threading;
using OpenRA.Network;

namespace OpenRALeague;

/// <param name="Host">Whether to listen on the address, rather than join it.</param>
/// <param name="Map">The file of the lobby's first map, or of one more that the lobby may choose. It may be null.</param>
/// <param name="Faction">The lobby's name for the faction that the agent is to play, or null for any.</param>
/// <param name="Speedup">For tests: how many times faster than real time. The game then also waits for the agent.</param>
sealed record Venue(bool Host, string Address, int Port, string Password, string Name, string Map, string[] MapFolders, string Faction, int Speedup);

/// <summary>The network game cannot go on, for the reason in the message.</summary>
/// <param name="refused">Whether the cause is the user's input or setup.</param>
sealed class StopException(string reason, bool refused = false) : Exception(reason)
{
	public bool Refused => refused;
}

/// <summary>An ordinary OpenRA client. It has a thread of its own, so that the game keeps time while the agent thinks.</summary>
sealed class Client(Runtime runtime, Config config, Venue venue, Mailbox mail)
{
	/// <summary>Timeouts in milliseconds. A stall may last 60 seconds, after which a server drops the silent client and the game goes on.</summary>
	const int HandshakePatience = 15_000, StallPatience = 90_000, Farewell = 5_000;

	/// <summary>After standing still for this long, the agent may itself be the client that the server dropped.</summary>
	static readonly TimeSpan LongestAbsence = TimeSpan.FromSeconds(30);

	OrderManager manager;
	NetworkConnection connection;
	MapShelf shelf;
	LobbyServer server;
	LobbyGuest guest;
	NetworkGame game;
	long progressed;
	int linesRead;
	DateTime? lastExchange;
	bool wasAbsent;

	string Where => $"{(venue.Address.Contains(':') ? $"[{venue.Address}]" : venue.Address)}:{venue.Port}";

	public void Run()
	{
		StopException stop = null;
		try
		{
			Connect();
			while (manager.World?.IsGameOver != true || game?.Decided != true)
			{
				Check();
				Tick();
			}
		}
		catch (Exception error)
		{
			stop = error as StopException ?? new StopException($"OpenRA failed: {error}");
		}

		// Once the game is decided, only a loss of sync can undo the result.
		var inSync = manager?.IsOutOfSync != true;
		var reason = game?.Decided == true && inSync ? null : stop?.Message;
		try
		{
			Close(reason);
		}
		finally
		{
			mail.Post(new { What = "ended", Error = reason, Refused = stop?.Refused == true, InSync = inSync });
		}
	}

	void Connect()
	{
		Internals.PrepareForServers(runtime.Mod);
		Game.Settings.Player.Name = venue.Name;
		shelf = new MapShelf(runtime.Maps, venue.MapFolders, venue.Map);
		try
		{
			server = venue.Host ? new LobbyServer(runtime.Mod, shelf, venue, config) : null;
		}
		catch (SocketException error)
		{
			var advice = error.SocketErrorCode == SocketError.AddressAlreadyInUse ? "the port is in use; choose another with --port" : error.Message;
			throw new StopException($"cannot listen on {Where}: {advice}", true);
		}

		manager = Game.JoinServer(server?.Target ?? new ConnectionTarget(venue.Address, venue.Port), venue.Password);
		connection = (NetworkConnection)manager.Connection;
		guest = new LobbyGuest(manager, shelf, mail, venue);
		progressed = Game.RunTime;
		Game.AfterGameStart += () => progressed = Game.RunTime;
	}

	void Check()
	{
		var waited = Game.RunTime - progressed;
		if (manager.IsOutOfSync)
			throw new StopException($"the game lost sync at tick {manager.World.WorldTick}; both sides need the same OpenRA, and the same original content");
		if (manager.World?.IsGameOver == true)
			throw new StopException(Scripts.Failure(manager.World));
		if (mail.Leaving)
			throw new StopException("the agent was stopped");
		if (!guest.Seated && waited > HandshakePatience)
			throw new StopException($"{Where} does not answer as an OpenRA server would", true);
		if (manager.GameStarted && waited > StallPatience)
			throw new StopException($"nothing has come from {Where} for {StallPatience / 1000} seconds");
	}

	void Tick()
	{
		var hurry = venue.Speedup > 1 && manager.GameStarted;
		var step = hurry ? manager.SuggestedTimestep / venue.Speedup : manager.SuggestedTimestep;
		Thread.Sleep((int)Math.Clamp(manager.LastTickTime.Value + step - Game.RunTime, 0, step));
		if (hurry)
			manager.LastTickTime.Value = Game.RunTime;
		else
			manager.LastTickTime.AdvanceTickTime(Game.RunTime);

		// The state is read before receiving, so that no packet is missed when the connection has ended.
		var lost = connection.ConnectionState == ConnectionState.NotConnected;
		Game.PerformDelayedActions();
		Exchange();
		Relay();
		if (!manager.GameStarted)
		{
			if (lost)
				throw Lost();
			guest.Tick(server?.Port ?? venue.Port);
			return;
		}

		game ??= guest.Objection() is { } objection
			? throw new StopException($"the game was started, but {objection}", true)
			: new NetworkGame(manager, mail, config, shelf.FileOf(manager.World.Map.Uid), hurry);
		if (game.Tick())
			progressed = Game.RunTime;
		else if (lost)
		{
			if (!wasAbsent)
				game.ServerClosed();
			throw Lost();
		}
		else if (hurry)
		{
			// The server waits up to 100 ms for a packet from us before it sends, so an empty packet hurries it.
			Thread.Sleep(1);
			manager.Connection.SendImmediate([]);
		}
	}

	/// <summary>
	/// Sends and receives packets. OpenRA writes all that a client sends into its replay, and the handshake holds
	/// the lobby's password, so the handshake is sent past the recorder. A replay plays without it.
	/// </summary>
	void Exchange()
	{
		var unsent = Internals.UnsentImmediateOrders(manager);
		while (unsent.Find(order => order.Type == OrderType.Handshake) is { } handshake)
		{
			unsent.Remove(handshake);
			Internals.SendUnrecorded(connection, new OrderPacket([handshake]).Serialize(0));
		}

		manager.TickImmediate();

		// This is the wall clock because it goes on while the machine sleeps.
		wasAbsent |= manager.GameStarted && DateTime.UtcNow - lastExchange > LongestAbsence;
		lastExchange = manager.GameStarted ? DateTime.UtcNow : null;
	}

	StopException Lost()
	{
		if (manager.AuthenticationFailed)
			return new(venue.Password == "" ? $"{Where} needs a password; give it with --password" : $"the password for {Where} is wrong", true);
		if (manager.ServerError != null && !guest.Seated)
			return new($"{Where} refused the agent, which runs {runtime.Mod.Manifest.Metadata.Version}: {FluentProvider.GetMessage(manager.ServerError)}", true);
		if (manager.ServerError != null)
			return new($"{Where} dropped the agent: {FluentProvider.GetMessage(manager.ServerError)}");
		if (!guest.Seated)
			return new(connection.EndPoint == null ? $"cannot connect to {Where}" : $"{Where} is not a server of this OpenRA", true);
		return new($"the connection to {Where} was lost");
	}

	/// <summary>Passes on the chat, and what the server says of joining, pausing and leaving.</summary>
	void Relay()
	{
		for (var lines = TextNotificationsManager.Notifications; linesRead < lines.Count; linesRead++)
			if (lines[linesRead] is { Pool: TextNotificationPool.Chat } chat)
				mail.Post(new { What = "line", Text = $"<{chat.Prefix}> {chat.Text}" });
			else if (lines[linesRead] is { Pool: TextNotificationPool.System or TextNotificationPool.Join or TextNotificationPool.Leave } news)
				mail.Post(new { What = "line", Text = $"* {news.Text}" });
	}

	void Close(string reason)
	{
		if (manager == null)
			return;

		if (reason != null && guest.Seated)
			manager.Connection.SendImmediate([Order.Chat($"I am leaving: {reason.Split('\n')[0]}.")]);

		// The other side may be a few ticks behind, and its game stands still without our frames or our server.
		var until = Game.RunTime + (reason == null && venue.Host ? Farewell : Farewell / 10);
		bool Company() => manager.LobbyInfo.NonBotClients.Count(client => client.State != Session.ClientState.Disconnected) > 1;
		while (Game.RunTime < until && connection.ConnectionState == ConnectionState.Connected && Company())
		{
			Thread.Sleep(20);
			Exchange();
			if (manager.World?.IsGameOver == true)
				game?.Advance();
		}

		if (manager.World is { } world)
			Internals.Information(world).FinalGameTick = world.WorldTick;
		manager.Dispose();
		server?.Dispose();
	}
}
