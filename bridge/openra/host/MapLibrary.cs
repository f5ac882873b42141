using System.Text;
using OpenRA.FileSystem;

namespace OpenRALeague;

/// <summary>Opens the install's maps one at a time. OpenRA's own scan would read them all and watch their folders.</summary>
sealed class MapLibrary(ModData mod, IReadOnlyPackage folder)
{
	/// <summary>The files of the two-player Conquest maps.</summary>
	public IEnumerable<string> Duels() => folder.Contents.Order(StringComparer.Ordinal).Where(file =>
	{
		using var package = folder.OpenPackage(file, mod.ModFiles);
		if (package == null || !package.Contains("map.yaml"))
			return false;

		var map = new MiniYaml(null, Read(package));
		return FieldLoader.GetValue<string[]>("Categories", map.NodeWithKey("Categories").Value.Value).Contains("Conquest")
			&& new MapPlayers(map.NodeWithKey("Players").Value.Nodes).Players.Values.Count(player => player.Playable) == Layout.Seats;
	});

	public MapPreview Open(string file)
	{
		var preview = mod.MapCache[file];
		if (preview.Status == MapStatus.Available)
			return preview;

		var package = folder.OpenPackage(file, mod.ModFiles) ?? throw new FileNotFoundException($"There is no map {file}.");
		preview.UpdateFromMap(WithoutCosmeticRules(package), folder, MapClassification.System, null, mod.Manifest.Get<MapGrid>().Type, null);
		return preview;
	}

	/// <summary>A map with rules of its own has the whole mod parsed again for each game, even for a tint.</summary>
	static IReadOnlyPackage WithoutCosmeticRules(IReadOnlyPackage package)
	{
		var map = Read(package);
		var rules = map.Find(node => node.Key == "Rules");
		if (!DrawOnly.Dropped || rules?.Value is not { Value: { } file, Nodes.Length: 0 } || !package.Contains(file))
			return package;
		if (!Read(package, file).SelectMany(actor => actor.Value.Nodes).All(trait => DrawOnly.IsNamed(trait.Key)))
			return package;

		map.Remove(rules);
		return new EditedMap(package, Encoding.UTF8.GetBytes(map.WriteToString()));
	}

	static List<MiniYamlNode> Read(IReadOnlyPackage package, string file = "map.yaml")
	{
		using var stream = package.GetStream(file);
		return MiniYaml.FromStream(stream, $"{package.Name}:{file}");
	}

	sealed class EditedMap(IReadOnlyPackage original, byte[] yaml) : IReadOnlyPackage
	{
		public string Name => original.Name;
		public IEnumerable<string> Contents => original.Contents;
		public bool Contains(string filename) => original.Contains(filename);
		public Stream GetStream(string filename) => filename == "map.yaml" ? new MemoryStream(yaml) : original.GetStream(filename);
		public IReadOnlyPackage OpenPackage(string filename, FileSystem context) => original.OpenPackage(filename, context);
		public void Dispose() => original.Dispose();
	}
}
