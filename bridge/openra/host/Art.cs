using OpenRA.FileSystem;
using OpenRA.Graphics;
using OpenRA.Mods.Common.FileSystem;

namespace OpenRALeague;

/// <summary>The number of frames in each picture file that an animation plays to its end.</summary>
/// <param name="Found">The build-ups that come from the user's content, not from OpenRA itself.</param>
/// <param name="Missing">The build-ups that have no file, or whose file does not load.</param>
sealed record Art(SortedDictionary<string, int> Frames, List<string> Found, List<string> Missing)
{
	static readonly Lazy<Manifest> Stock = new(() => new Manifest("ra", new Folder(Path.Combine(Platform.EngineDir, "mods", "ra"))));
	static readonly Lazy<ISpriteLoader[]> Loaders = new(() => Game.ModData.ObjectCreator.GetLoaders<ISpriteLoader>(Stock.Value.SpriteFormats, "sprite"));

	/// <summary>Mounts the content in a user's OpenRA folder as the stock mod does, and reads it with the mod's loaders.</summary>
	public static Art Read(ModData mod, string userFolder)
	{
		var packages = mod.ObjectCreator.GetLoaders<IPackageLoader>(Stock.Value.PackageFormats, "package");
		var files = new FileSystem("ra", new Dictionary<string, Manifest> { ["ra"] = Stock.Value }, packages);
		var mounts = FieldLoader.Load<ContentInstallerFileSystemLoader>(Stock.Value.FileSystem);
		var system = mounts.SystemPackages.ToList();
		mounts.SystemPackages.Clear();
		foreach (var (path, name) in system)
			mounts.SystemPackages[path.Replace("^SupportDir|", userFolder + Path.DirectorySeparatorChar)] = name;
		mounts.Mount(files, mod.ObjectCreator);

		HashSet<string> shipped = [.. Directory.GetFiles(Stock.Value.Package.Name, "*", SearchOption.AllDirectories).Select(Path.GetFileName)];
		var art = new Art(new(StringComparer.Ordinal), [], []);
		foreach (var (file, sequence) in OpenEnded(mod).DistinctBy(each => each.File))
		{
			var frames = Count(files, file);
			if (frames != null)
				art.Frames[file] = frames.Value;
			if (sequence == "make" && !shipped.Contains(file))
				(frames == null ? art.Missing : art.Found).Add(file);
		}

		files.UnmountAll();
		return art;
	}

	/// <summary>Counts a file's frames, or returns null if the file is missing or damaged.</summary>
	public static int? Count(IReadOnlyFileSystem files, string file)
	{
		try
		{
			return FrameLoader.GetFrames(files, file, Loaders.Value, out _).Length;
		}
		catch (Exception)
		{
			// Each of OpenRA's loaders throws its own type of exception.
			return null;
		}
	}

	static IEnumerable<(string File, string Sequence)> OpenEnded(ModData mod) =>
		from image in MiniYaml.Load(mod.DefaultFileSystem, mod.Manifest.Sequences, null)
		from node in image.Value.Nodes
		let sequence = new SequenceYaml(node, image.Value.NodeWithKeyOrDefault("Defaults"))
		where sequence.OpenEnded
		from tileSet in mod.DefaultTerrainInfo.Keys
		let file = sequence.File(tileSet)
		where file != null
		orderby node.Key != "make"
		select (file, node.Key);
}

/// <summary>An animation's fields, which fall back on the defaults of its image.</summary>
sealed class SequenceYaml(MiniYamlNode node, MiniYamlNode defaults)
{
	public string Name => node.Key;

	/// <summary>Whether the animation plays all the frames of its file.</summary>
	public bool OpenEnded => Node("Length")?.Value == "*";

	public string File(string tileSet) => (Node("TilesetFilenames")?.NodeWithKeyOrDefault(tileSet)?.Value ?? Node("Filename"))?.Value;

	public T Field<T>(string key, T fallback) => Node(key)?.Value is { } text ? FieldLoader.GetValue<T>(key, text) : fallback;

	MiniYaml Node(string key) => (node.Value.NodeWithKeyOrDefault(key) ?? defaults?.Value.NodeWithKeyOrDefault(key))?.Value;
}
