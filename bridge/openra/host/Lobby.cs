using OpenRA.Network;

namespace OpenRALeague;

/// <summary>Sets a game up as a skirmish lobby would.</summary>
static class Lobby
{
	/// <summary>By seat: blue, then red.</summary>
	static readonly Color[] Colours = [Color.FromArgb(47, 134, 242), Color.FromArgb(245, 6, 6)];

	/// <summary>A side's countries differ only in units outside the roster.</summary>
	public static string Country(Faction faction) => faction == Faction.Allies ? "england" : "russia";

	public static OrderManager Open(Config config, GameSpec game, MapPreview map)
	{
		var manager = new OrderManager(new EchoConnection());
		var lobby = manager.LobbyInfo;
		var admin = manager.Connection.LocalClientId;
		lobby.Clients.Add(new Session.Client
		{
			Index = admin, Name = "openra-league", Faction = "Random", Color = Color.White, IsAdmin = true, State = Session.ClientState.Ready,
		});

		// Started before the seats join, so that it never waits for packets from them.
		manager.StartGame();

		// Hashing the world every third tick only serves to compare it with another machine's.
		Internals.FirstHashedFrame(manager) = int.MaxValue;

		var slots = map.Players.Players.Values.Where(player => player.Playable).Select(player => player.Name).ToArray();
		var bots = map.PlayerActorInfo.TraitInfos<IBotInfo>();
		foreach (var (seat, index) in game.Seats.Select((seat, index) => (seat, index)))
		{
			lobby.Slots[slots[index]] = new Session.Slot { PlayerReference = slots[index], AllowBots = true };
			lobby.Clients.Add(new Session.Client
			{
				Index = admin + 1 + index,
				Name = bots.FirstOrDefault(bot => bot.Type == seat.StockBot)?.Name ?? $"player_{index}",
				Color = Colours[index],
				PreferredColor = Colours[index],
				Slot = slots[index],
				SpawnPoint = index + 1,
				Faction = Country(seat.Faction),
				Handicap = seat.Handicap,
				Bot = seat.StockBot,
				BotControllerClientIndex = admin,
				State = Session.ClientState.Ready,
			});
		}

		void Set(string option, object value) => lobby.GlobalSettings.LobbyOptions[option] =
			new Session.LobbyOptionState { Value = FieldSaver.FormatValue(value), PreferredValue = FieldSaver.FormatValue(value) };

		// A client that plays the replay shows every option.
		foreach (var trait in map.PlayerActorInfo.TraitInfos<ILobbyOptions>().Concat(map.WorldActorInfo.TraitInfos<ILobbyOptions>()))
			foreach (var option in trait.LobbyOptions(map))
				Set(option.Id, option.DefaultValue);

		lobby.GlobalSettings.Map = map.Uid;
		lobby.GlobalSettings.MapStatus = Session.MapStatus.Playable;
		lobby.GlobalSettings.RandomSeed = game.Seed;
		Set("startingcash", config.Cash);
		Set("fog", config.Fog);
		Set("explored", !config.Fog);
		Set("shortgame", config.ShortGame);
		Set("crates", config.Crates);
		return manager;
	}
}
