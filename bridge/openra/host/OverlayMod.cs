using System.Text;
using OpenRA.FileSystem;
using OpenRA.Mods.Cnc.Traits;

namespace OpenRALeague;

/// <summary>The installed Red Alert mod with its art, menus and text replaced. It exists only in memory.</summary>
static class OverlayMod
{
	const string Rules = """
		World:
			-LoadWidgetAtGameStart:
			Stage:
			Census:
			OrderWatch:
		Player:
			Ledger:
		""";

	static readonly string[] Inherited =
	[
		"Metadata", "Rules", "Sequences", "TileSets", "Weapons", "Voices", "Notifications", "ChromeMetrics",
		"Fonts", "LoadScreen", "MapGrid", "DefaultOrderGenerator", "TerrainFormat", "GameSpeeds",
	];

	/// <summary>
	/// A server looks up the profile of each player who is logged in to OpenRA's forum, at this address plus the player's key.
	/// With a scheme that is not HTTP, the look-up fails before anything is sent.
	/// </summary>
	const string Network = """
		ServerTraits:
			LobbyAdmin
			LobbyCommands
			LeagueRules
			PlayerPinger
			LobbySettingsNotification
		PlayerDatabase:
			Profile: nowhere:
		""";

	public static readonly Dictionary<string, string> Files = new() { ["rules.yaml"] = Rules, ["cursors.yaml"] = "Cursors:" };

	public static Manifest Derive(string ra, bool network)
	{
		var nodes = MiniYaml.FromFile(Path.Combine(ra, "mod.yaml")).Where(node => Inherited.Contains(node.Key) || (network && node.Key == "FluentMessages")).ToList();
		Files["mod.yaml"] = nodes.WriteToString() + "\n" + $"""
			Rules:
				overlay|rules.yaml
			Cursors:
				overlay|cursors.yaml
			Assemblies: {string.Join(", ", ShareAssemblies())}
			FileSystem: OverlayFileSystem
			SpriteFormats: BlankSprite
			SpriteSequenceFormat: TimingSequence
			{(network ? Network : "")}
			""";
		return new Manifest("ra", new OverlayPackage());
	}

	/// <summary>
	/// Registers the loaded assemblies under their files' hashes, so that OpenRA does not load second copies with static state of their own.
	/// OpenRA accepts only files in its own folder, so the host's assembly is registered under the name OpenRA.Game.dll.
	/// </summary>
	static IEnumerable<string> ShareAssemblies()
	{
		var types = new[] { ("OpenRA.Mods.Common.dll", typeof(Mobile)), ("OpenRA.Mods.Cnc.dll", typeof(WithResourceAnimation)), ("OpenRA.Game.dll", typeof(Host)) };
		foreach (var (file, type) in types)
		{
			using var stream = File.OpenRead(Path.Combine(Platform.BinDir, file));
			Internals.AssembliesByHash[CryptoUtil.SHA1Hash(stream)] = type.Assembly;
			yield return file;
		}
	}
}

/// <summary>Serves the overlay's own files, and zeroes in place of palettes and tiles.</summary>
sealed class OverlayPackage : IReadOnlyPackage
{
	static readonly string[] Art = [".pal", ".lut", ".tem", ".sno", ".des", ".int"];
	static readonly byte[] Zeroes = new byte[1 << 14];

	public string Name => "overlay";
	public IEnumerable<string> Contents => OverlayMod.Files.Keys;

	public bool Contains(string filename) => OverlayMod.Files.ContainsKey(filename) || Art.Contains(Path.GetExtension(filename));

	public Stream GetStream(string filename) =>
		new MemoryStream(OverlayMod.Files.TryGetValue(filename, out var text) ? Encoding.UTF8.GetBytes(text) : Zeroes, false);

	public IReadOnlyPackage OpenPackage(string filename, FileSystem context) => null;
	public void Dispose() { }
}

public sealed class OverlayFileSystemLoader : IFileSystemLoader
{
	public void Mount(FileSystem fileSystem, ObjectCreator objectCreator)
	{
		foreach (var mod in new[] { "ra", "common" })
		{
			fileSystem.Mount(new Folder(Path.Combine(Platform.EngineDir, "mods", mod)), mod);
			fileSystem.Mount($"{mod}|scripts");
		}

		fileSystem.Mount(new OverlayPackage(), "overlay");
	}
}
