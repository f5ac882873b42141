using System.Diagnostics;
using System.Text.Json;

namespace OpenRALeague;

/// <summary>The methods that worker.py calls. Control messages are JSON; orders and Frames cross as flat buffers.</summary>
public sealed unsafe partial class Host
{
	static readonly JsonSerializerOptions Json = new() { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };

	readonly Config config;
	readonly Runtime runtime;
	readonly byte* orders;
	readonly Reply* reply;
	Match match;

	/// <summary>The two addresses are the worker's buffers, which live as long as the process.</summary>
	public Host(string paths, string config, long orders, long reply)
	{
		this.config = JsonSerializer.Deserialize<Config>(config, Json);
		this.orders = (byte*)orders;
		this.reply = (Reply*)reply;
		runtime = new Runtime(JsonSerializer.Deserialize<Paths>(paths, Json), this.config);
	}

	public static int OrdersBytes => Layout.Seats * sizeof(Orders);
	public static int ReplyBytes => sizeof(Reply);

	/// <summary>Returns the parsed config and the hash of the compiled layout, which the parent checks against its own.</summary>
	public string Hello() => JsonSerializer.Serialize(new { Config = config, Layout = Layout.Hash, ReplyBytes }, Json);

	public void Start(string game)
	{
		Begin(JsonSerializer.Deserialize<GameSpec>(game, Json));
		match.Write(reply);
	}

	/// <summary>The buffer holds, for each seat, a count and then that many orders.</summary>
	public void Step()
	{
		var began = Stopwatch.GetTimestamp();
		var next = orders;
		for (var seat = 0; seat < Layout.Seats; seat++)
		{
			var given = (Orders*)next;
			var items = ((Span<OrderRecord>)given->Items)[..given->Length];
			match.Give(seat, items);
			next += sizeof(int) + items.Length * sizeof(OrderRecord);
		}

		var ordered = Stopwatch.GetTimestamp();
		match.Advance(config.DecisionTicks);
		var ticked = Stopwatch.GetTimestamp();
		match.Write(reply);
		reply->Seconds.Orders = (double)(ordered - began) / Stopwatch.Frequency;
		reply->Seconds.Ticks = (double)(ticked - ordered) / Stopwatch.Frequency;
		reply->Seconds.Frames = (double)(Stopwatch.GetTimestamp() - ticked) / Stopwatch.Frequency;
	}

	/// <summary>Exports the rules of the roster's actors, and every two-player map.</summary>
	public string Catalog(string _)
	{
		var maps = runtime.Maps.Duels().Where(file => MapLibrary.Objection(runtime.Maps.Open(file)) == null).Select(Export).ToList();
		return JsonSerializer.Serialize(new { Maps = maps, Rules = RulesExport.Of(match.World) }, Json);
	}

	/// <summary>Exports the map at a path, or says why it cannot be played.</summary>
	public string Map(string path)
	{
		try
		{
			var problem = MapLibrary.Objection(runtime.Maps.Open(path));
			return JsonSerializer.Serialize(new { Problem = problem, Map = problem == null ? Export(path) : null }, Json);
		}
		catch (Exception error)
		{
			// OpenRA throws many types of exception for a broken map.
			var said = error.GetBaseException().Message.Replace(path + ":", "").Replace(path, "the map");
			return JsonSerializer.Serialize(new { Problem = error is MapException ? said : $"OpenRA cannot load it: {said}" }, Json);
		}
	}

	public string Art(string userFolder) => JsonSerializer.Serialize(OpenRALeague.Art.Read(runtime.Mod, userFolder), Json);

	/// <summary>The game so far as an .orarep, in base 64, given each seat's name.</summary>
	public string Replay(string names) => Convert.ToBase64String(match.Recording.Write(match.Players, JsonSerializer.Deserialize<string[]>(names)));

	public string Census(string _) => JsonSerializer.Serialize(match.World.WorldActor.Trait<Census>().Counts);

	MapExport Export(string file)
	{
		Begin(new GameSpec(file, 0, [new(Faction.Allies, 0, null), new(Faction.Soviet, 0, null)], []));
		match.CheckScript();
		if (!Array.TrueForAll(match.Players, player => player.WinState == WinState.Undefined))
			throw new MapException("a player starts with no base and no MCV");
		return MapExport.Of(file, match.World, match.Players);
	}

	void Begin(GameSpec game)
	{
		match?.Dispose();
		match = null;
		match = new Match(runtime, config, game);
	}
}

sealed record Paths(string Binaries, string Engine, string Support);
sealed record Config(int DecisionTicks, int Cash, bool Fog, bool ShortGame, bool Crates, bool AllTraits, Dictionary<string, int> Frames, bool Network);
sealed record SeatSpec(Faction Faction, int Handicap, string StockBot, int Latency = 0);
sealed record PlacementSpec(int Seat, string Actor, int X, int Y);
sealed record GameSpec(string Map, int Seed, SeatSpec[] Seats, PlacementSpec[] Placements);
