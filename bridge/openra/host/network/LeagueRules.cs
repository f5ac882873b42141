using OpenRA.Server;

namespace OpenRALeague;

/// <summary>Opens a hosted lobby with the league's rules, and tells how a game departs from them.</summary>
public sealed class LeagueRules : ServerTrait, INotifyServerStart
{
	internal static Config Config { get; set; }

	// This runs after LobbyCommands has loaded the map's defaults. The server keeps preferred values when the map changes.
	public void ServerStarted(Server server)
	{
		lock (server.LobbyInfo)
		{
			var settings = server.LobbyInfo.GlobalSettings;
			foreach (var (option, value) in Lobby.Options(Config, server.Map).Where(each => each.Value != each.Option.DefaultValue))
				settings.LobbyOptions[option.Id].PreferredValue = value;
			OpenRA.Mods.Common.Server.LobbyCommands.LoadMapSettings(server, settings, server.Map);
		}
	}

	/// <summary>One phrase for each way in which the game differs from a league game.</summary>
	internal static IEnumerable<string> Departures(Config config, World world, Player[] players, MapExport map)
	{
		var settings = world.LobbyInfo.GlobalSettings;
		foreach (var (option, value) in Lobby.Options(config, Game.ModData.MapCache[world.Map.Uid]))
			if (settings.OptionOrDefault(option.Id, option.DefaultValue) is var actual && actual != value)
				yield return $"{option.Name} is {option.Values.GetValueOrDefault(actual, actual)}, not {option.Values.GetValueOrDefault(value, value)}";
		foreach (var player in players.Where(player => player.Handicap != 0))
			yield return $"{player.ResolvedPlayerName} has a handicap of {player.Handicap}%";
		if (map.Custom != null)
			yield return $"the map has {map.Custom} of its own";
	}
}
