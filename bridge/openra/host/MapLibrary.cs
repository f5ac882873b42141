using OpenRA.FileSystem;

namespace OpenRALeague;

/// <summary>The map is at fault. Users are shown the message alone, with no stack trace.</summary>
public sealed class MapException(string reason) : Exception(reason);

/// <summary>Opens maps one at a time. OpenRA's own scan would read them all and watch their folders.</summary>
sealed class MapLibrary(ModData mod, IReadOnlyPackage stock)
{
	readonly Dictionary<string, MapPreview> opened = [];

	/// <summary>The files of the install's two-player Conquest maps.</summary>
	public IEnumerable<string> Duels() => stock.Contents.Order(StringComparer.Ordinal).Where(file =>
	{
		using var package = stock.OpenPackage(file, mod.ModFiles);
		if (package == null || !package.Contains("map.yaml"))
			return false;

		using var stream = package.GetStream("map.yaml");
		var map = new MiniYaml(null, MiniYaml.FromStream(stream, file));
		return FieldLoader.GetValue<string[]>("Categories", map.NodeWithKey("Categories").Value.Value).Contains("Conquest")
			&& new MapPlayers(map.NodeWithKey("Players").Value.Nodes).Players.Values.Count(player => player.Playable) == Layout.Seats;
	});

	/// <summary>Opens a map by its file name among the install's maps, or by an absolute path.</summary>
	public MapPreview Open(string file)
	{
		lock (opened)
			return opened.GetOrAdd(file, _ =>
			{
				using var package = stock.OpenPackage(file, mod.ModFiles) ?? throw new MapException("it does not open");
				var preview = mod.MapCache[Map.ComputeUID(package)];
				preview.UpdateFromMap(package, stock, MapClassification.System, ["ra"], mod.Manifest.Get<MapGrid>().Type, null);
				return preview;
			});
	}

	/// <summary>OpenRA's id for the map in a file, or null if there is none.</summary>
	public string UidOf(string file)
	{
		try
		{
			using var package = stock.OpenPackage(file, mod.ModFiles);
			return package == null ? null : Map.ComputeUID(package);
		}
		catch (Exception)
		{
			// OpenRA throws many types of exception for a broken map.
			return null;
		}
	}

	/// <summary>Why an agent cannot play the map, or null.</summary>
	public static string Objection(MapPreview map)
	{
		if (map.Status != MapStatus.Available)
			return "it is not for Red Alert, or its lists of players and actors are damaged";
		if (map.PlayerCount != Layout.Seats)
			return $"it is for {map.PlayerCount} player{(map.PlayerCount == 1 ? "" : "s")}, not two";

		var sides = map.Players.Players.Values.Where(player => player.Playable).ToArray();
		if (sides[0].Allies.Contains(sides[1].Name) || sides[1].Allies.Contains(sides[0].Name))
			return "its two players are allies";
		if (map.SpawnPoints.Length != Layout.Seats)
			return $"it needs two spawn points, and has {map.SpawnPoints.Length}";
		if (Math.Max(map.Bounds.Width, map.Bounds.Height) > Layout.MaxSide)
			return $"it is {map.Bounds.Width} by {map.Bounds.Height} cells, and the limit is {Layout.MaxSide} a side";
		if (!Array.TrueForAll(map.SpawnPoints, cell => map.Bounds.Contains(cell.X, cell.Y)))
			return "a spawn point lies outside its bounds";
		return null;
	}
}
