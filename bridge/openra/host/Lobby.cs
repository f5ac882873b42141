using OpenRA.Network;

namespace OpenRALeague;

/// <summary>Sets a game up as a skirmish lobby would.</summary>
static class Lobby
{
	/// <summary>Seat 0 is blue, and seat 1 is red.</summary>
	static readonly Color[] Colours = [Color.FromArgb(47, 134, 242), Color.FromArgb(245, 6, 6)];

	/// <summary>The country that a side plays in a match. All countries of a side can build the same roster.</summary>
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

		// The game is started before the seats join, so that the order manager never waits for packets from them.
		manager.StartGame();

		// Sync hashes are turned off, because there is no other machine to compare them with.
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

		// A client that plays the replay shows every option, so all of them are set.
		foreach (var (option, value) in Options(config, map))
			lobby.GlobalSettings.LobbyOptions[option.Id] = new Session.LobbyOptionState { Value = value, PreferredValue = value };

		lobby.GlobalSettings.Map = map.Uid;
		lobby.GlobalSettings.MapStatus = Session.MapStatus.Playable;
		lobby.GlobalSettings.RandomSeed = game.Seed;
		return manager;
	}

	/// <summary>Each of the map's lobby options, with its value under the league's rules: the config's, or else the map's default.</summary>
	public static IEnumerable<(LobbyOption Option, string Value)> Options(Config config, MapPreview map)
	{
		var chosen = new Dictionary<string, object>
		{
			["startingcash"] = config.Cash, ["fog"] = config.Fog, ["explored"] = !config.Fog, ["shortgame"] = config.ShortGame, ["crates"] = config.Crates,
		};
		return map.PlayerActorInfo.TraitInfos<ILobbyOptions>().Concat(map.WorldActorInfo.TraitInfos<ILobbyOptions>())
			.SelectMany(trait => trait.LobbyOptions(map))
			.Select(option => (option, FieldSaver.FormatValue(chosen.GetValueOrDefault(option.Id, option.DefaultValue))));
	}
}
