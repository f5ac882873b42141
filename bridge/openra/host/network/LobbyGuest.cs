using OpenRA.Network;

namespace OpenRALeague;

/// <summary>The agent in a lobby. It gets ready for any game that it can play, and otherwise says in the chat why it cannot.</summary>
sealed class LobbyGuest
{
	/// <summary>In milliseconds: how long it stays in someone else's lobby that it cannot play in, and how long it waits to repeat a command.</summary>
	const int Patience = 60_000, Retry = 1000;

	readonly OrderManager manager;
	readonly MapShelf shelf;
	readonly Mailbox mail;
	readonly Venue venue;
	readonly List<string> unsaid = [];
	readonly HashSet<int> present = [];
	(string Text, long Since) objection;
	(string Text, long At) command;
	MapPreview map;
	long looked;

	public LobbyGuest(OrderManager manager, MapShelf shelf, Mailbox mail, Venue venue)
	{
		(this.manager, this.shelf, this.mail, this.venue) = (manager, shelf, mail, venue);

		// The map is looked up at once, because the order to start may be in the same batch of packets.
		Game.LobbyInfoChanged += LookForMap;
	}

	/// <summary>Whether the server has let the agent in.</summary>
	public bool Seated { get; private set; }

	Session Lobby => manager.LobbyInfo;
	Session.Client Opponent => Lobby.Clients.Find(client => !client.IsObserver && client != manager.LocalClient);

	/// <summary>Whether the agent has the faction that it was told to play, or a country of that side.</summary>
	bool HasFaction => venue.Faction == null || venue.Faction == manager.LocalClient.Faction || map.WorldActorInfo.TraitInfos<FactionInfo>()
		.Any(side => side.InternalName == venue.Faction && side.RandomFactionMembers.Contains(manager.LocalClient.Faction));

	/// <summary>Why the agent cannot play the lobby's game, or null.</summary>
	public string Objection()
	{
		if (map == null)
			return "the map is not installed here, and I download nothing";
		if (MapLibrary.Objection(map) is { } reason)
			return $"I cannot play {map.Title}: {reason}";
		if (Lobby.GlobalSettings.MapStatus.HasFlag(Session.MapStatus.Incompatible))
			return $"I cannot play {map.Title}: its rules do not load";
		if (manager.LocalClient.IsObserver)
			return "I need a player's slot";
		if (!HasFaction && (manager.GameStarted || Lobby.Slots.GetValueOrDefault(manager.LocalClient.Slot)?.LockFaction == true))
			return "my slot does not have the faction that I was told to play";
		if (Opponent == null)
			return manager.GameStarted ? "I have no opponent" : null;
		return Opponent.Team != 0 && Opponent.Team == manager.LocalClient.Team ? "I cannot play on the same team as my opponent" : null;
	}

	public void Tick(int port)
	{
		if (manager.LocalClient is not { } me)
			return;
		if (!Seated)
			mail.Post(new { What = "lobby", Port = port });
		Seated = true;
		if (map == null && Game.RunTime - looked > Retry)
			LookForMap();

		var now = Objection();
		var newcomers = Lobby.NonBotClients.Count(client => present.Add(client.Index) && client != me) > 0;
		if (newcomers || now != objection.Text)
			unsaid.Clear();
		if (newcomers)
			unsaid.Add("I am a bot, run by openra-league. I play one against one, and I am ready when you are.");
		if (now != null && (newcomers || now != objection.Text))
			unsaid.Add($"Not ready: {now}.");
		if (now != objection.Text)
			objection = (now, Game.RunTime);
		if (now != null && !venue.Host && Game.RunTime - objection.Since > Patience)
			throw new StopException($"for {Patience / 1000} seconds the lobby stayed as it was, and {now}", true);

		// A server drops what a newcomer says in its first seconds, and tells it so just after it has joined.
		if (!newcomers && unsaid.Count > 0 && Game.RunTime > TextNotificationsManager.ChatDisabledUntil)
		{
			unsaid.ForEach(line => manager.IssueOrder(Order.Chat(line)));
			unsaid.Clear();
		}

		// The server changes a client's faction only while that client is not ready.
		var choosing = now == null && !HasFaction;
		var ready = now == null && !choosing && Opponent != null;
		var state = map == null ? Session.ClientState.Invalid : ready ? Session.ClientState.Ready : Session.ClientState.NotReady;
		if (me.State != state)
			Ask($"state {state}");
		else if (me.IsObserver && Lobby.FirstEmptySlot() is { } slot)
			Ask($"slot {slot}");
		else if (choosing)
			Ask($"faction {me.Index} {venue.Faction}");
		else
			command = default;
	}

	void LookForMap() => (map, looked) = (shelf.Find(Lobby.GlobalSettings.Map ?? ""), Game.RunTime);

	void Ask(string text)
	{
		if (text == command.Text && Game.RunTime - command.At < Retry)
			return;

		command = (text, Game.RunTime);
		manager.IssueOrder(Order.Command(text));
	}
}
