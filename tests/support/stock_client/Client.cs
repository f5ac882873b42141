using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using OpenRA;
using OpenRA.FileFormats;
using OpenRA.Graphics;
using OpenRA.Network;

/// <summary>The start of OpenRA's own main program, and its logic loop.</summary>
static class Client
{
	const BindingFlags Hidden = BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

	static readonly TextWriter Reports = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
	static readonly Action LogicTick = typeof(Game).GetMethod("LogicTick", Hidden).CreateDelegate<Action>();

	public static OrderManager Manager => (OrderManager)typeof(Game).GetField("OrderManager", Hidden).GetValue(null);
	public static Player[] Players => Manager.World.Players.Where(player => player.Playable).ToArray();

	public static void Report(object value) => Reports.WriteLine(JsonSerializer.Serialize(value));

	public static object Field(object owner, string name) => owner.GetType().GetField(name, Hidden).GetValue(owner);

	public static void LoadMod(string engine, string user)
	{
		Console.SetOut(Console.Error);
		Platform.OverrideEngineDir(engine);
		Platform.OverrideSupportDir(user);
		foreach (var channel in new[] { "perf", "debug", "server", "sound", "graphics", "client" })
			Log.AddChannel(channel, null);
		Game.InitializeSettings(new Arguments("Player.Name=Ann"));
		var platform = DispatchProxy.Create<IPlatform, Absent>();
		Game.Renderer = new Renderer(platform, Game.Settings.Graphics);
		Game.Sound = new Sound(platform, Game.Settings.Sound) { DisableAllSounds = true };
		typeof(Game).GetProperty(nameof(Game.Mods)).SetValue(null, new InstalledMods([Path.Combine(engine, "mods")], []));
		typeof(Game).GetProperty(nameof(Game.ExternalMods)).SetValue(null, new ExternalMods());
		Game.ModData = new ModData(Game.Mods["ra"], Game.Mods);
	}

	public static void LoadContent()
	{
		var mod = Game.ModData;
		if (!(bool)Field(mod.FileSystemLoader, "isContentAvailable"))
			throw new InvalidDataException("OpenRA would ask to install the content.");

		Game.LocalPlayerProfile = new LocalPlayerProfile(Path.Combine(Platform.SupportDir, Game.Settings.Game.AuthProfile), mod.Manifest.Get<PlayerDatabase>());

		// Without ICU only the invariant culture has the plural rules that a stock bot's name needs.
		typeof(Manifest).GetField(nameof(Manifest.FluentCulture)).SetValue(mod.Manifest, "");
		mod.InitializeLoaders(mod.DefaultFileSystem);
		Game.Renderer.InitializeFonts(mod);
		mod.MapCache.LoadPreviewImages = false;
		mod.MapCache.LoadMaps();
		Game.Renderer.InitializeDepthBuffer(mod.Manifest.Get<MapGrid>());
		Game.Cursor = new CursorManager(mod.CursorProvider, mod.Manifest.CursorSheetSize);
	}

	/// <summary>In a hurry, the next tick is always due.</summary>
	public static void Tick(bool hurry)
	{
		if (hurry)
			Manager.LastTickTime.Value = Game.RunTime - Manager.SuggestedTimestep;
		LogicTick();
	}
}

/// <summary>Plays a replay to its end, and reports what happened and what the replay browser would show.</summary>
static class Viewer
{
	public static void Watch(string file)
	{
		var info = ReplayMetadata.Read(file).GameInfo;
		OpenRA.Widgets.Ui.ResetAll();
		Game.JoinReplay(file);
		var manager = Client.Manager;
		Client.Tick(true);

		var actors = new SortedSet<string>();
		manager.World.ActorAdded += actor => actors.Add(actor.Info.Name);
		var frames = ((ReplayConnection)manager.Connection).TickCount;
		int? defeat = null;
		while (manager.NetFrameNumber <= frames && manager.OrderQueueLength > 0 && !manager.World.IsGameOver)
		{
			Client.Tick(true);
			if (Array.Exists(Client.Players, player => player.WinState == WinState.Lost))
				defeat ??= manager.World.WorldTick;
		}

		Client.Report(new
		{
			in_sync = !manager.IsOutOfSync,
			defeat,
			actors,
			players = Client.Players.Select(player => new { name = player.ResolvedPlayerName, state = player.WinState.ToString(), spawn = player.SpawnPoint }),
			browser = new
			{
				mod = info.Mod,
				version = info.Version,
				map = info.MapPreview.Status == MapStatus.Available ? info.MapPreview.Title : null,
				seconds = info.Duration.TotalSeconds,
				players = info.Players.Select(player => new { name = info.ResolvedPlayerName(player), state = player.Outcome.ToString(), faction = player.FactionId }),
			},
		});
	}
}

/// <summary>The picture files that the mod asks for and does not ship: the frames that each needs, and whether it is played whole.</summary>
static class Needs
{
	public static object List()
	{
		var mod = Game.ModData;
		var needs = new SortedDictionary<string, (int Frames, bool Whole)>();
		foreach (var tileSet in mod.DefaultTerrainInfo.Keys)
		{
			var cache = new SequenceSet(mod.DefaultFileSystem, mod, tileSet, null).SpriteCache;
			var reservations = (IDictionary)Client.Field(cache, "spriteReservations");
			foreach (var (file, tokens) in (Dictionary<string, List<int>>)Client.Field(cache, "reservationsByFilename"))
				foreach (var token in tokens.Where(_ => !mod.DefaultFileSystem.Exists(file)))
				{
					var frames = (int[])((System.Runtime.CompilerServices.ITuple)reservations[token])[0];
					var known = needs.GetValueOrDefault(file);
					needs[file] = (Math.Max(known.Frames, frames?.Max() + 1 ?? 0), known.Whole || frames == null);
				}
		}

		return needs.ToDictionary(need => need.Key, need => new { frames = need.Value.Frames, whole = need.Value.Whole });
	}
}
