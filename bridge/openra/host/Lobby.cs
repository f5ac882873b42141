using OpenRA.Network;

namespace OpenRALeague;

/// <summary>Sets a game up as a skirmish lobby would.</summary>
static class Lobby
{
	/// <summary>A side's countries differ only in units outside the roster.</summary>
	static string Country(Faction faction) => faction == Faction.Allies ? "england" : "russia";

	public static OrderManager Open(Config config, GameSpec game, MapPreview map)
	{
		var manager = new OrderManager(new EchoConnection());
		var lobby = manager.LobbyInfo;
		var admin = manager.Connection.LocalClientId;
		lobby.Clients.Add(new Session.Client { Index = admin, Name = "host", IsAdmin = true, State = Session.ClientState.Ready });

		// Started before the seats join, so that it never waits for packets from them.
		manager.StartGame();

		// Hashing the world every third tick only serves to compare it with another machine's.
		Internals.FirstHashedFrame(manager) = int.MaxValue;

		var slots = map.Players.Players.Values.Where(player => player.Playable).Select(player => player.Name).ToArray();
		foreach (var (seat, index) in game.Seats.Select((seat, index) => (seat, index)))
		{
			lobby.Slots[slots[index]] = new Session.Slot { PlayerReference = slots[index], AllowBots = true };
			lobby.Clients.Add(new Session.Client
			{
				Index = admin + 1 + index,
				Name = $"player_{index}",
				Slot = slots[index],
				SpawnPoint = index + 1,
				Faction = Country(seat.Faction),
				Handicap = seat.Handicap,
				Bot = seat.StockBot,
				BotControllerClientIndex = admin,
				State = Session.ClientState.Ready,
			});
		}

		void Set(string option, object value) =>
			lobby.GlobalSettings.LobbyOptions[option] = new Session.LobbyOptionState { Value = FieldSaver.FormatValue(value) };

		lobby.GlobalSettings.Map = map.Uid;
		lobby.GlobalSettings.RandomSeed = game.Seed;
		Set("startingcash", config.Cash);
		Set("fog", config.Fog);
		Set("explored", !config.Fog);
		Set("shortgame", config.ShortGame);
		Set("crates", config.Crates);
		return manager;
	}
}
