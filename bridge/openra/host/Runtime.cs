using OpenRA.FileSystem;

namespace OpenRALeague;

/// <summary>Sets up OpenRA's static state, once per process, without a window or the original game's art.</summary>
sealed class Runtime
{
	public readonly ModData Mod;
	public readonly MapLibrary Maps;

	public Runtime(Paths paths, Config config)
	{
		AppContext.SetData("APP_CONTEXT_BASE_DIRECTORY", paths.Binaries);
		Platform.OverrideEngineDir(paths.Engine);
		Platform.OverrideSupportDir(paths.Support);
		foreach (var channel in new[] { "perf", "debug", "sound", "graphics", "server", "client", "lua" })
			Log.AddChannel(channel, null);
		Internals.StopLogging();

		Game.InitializeSettings(new Arguments());
		var platform = NullDevice.Of<IPlatform>();
		Game.Renderer = new Renderer(platform, Game.Settings.Graphics);
		Game.Sound = new Sound(platform, Game.Settings.Sound) { DisableAllSounds = true };

		DrawOnly.Dropped = !config.AllTraits;
		TimingSequenceLoader.Frames = config.Frames;
		var ra = Path.Combine(paths.Engine, "mods", "ra");
		Mod = Game.ModData = new ModData(OverlayMod.Derive(ra, config.Network), new InstalledMods([], []));
		Mod.MapCache.LoadPreviewImages = false;
		Game.Renderer.InitializeFonts(Mod);
		Maps = new MapLibrary(Mod, new Folder(Path.Combine(ra, "maps")));
	}
}
