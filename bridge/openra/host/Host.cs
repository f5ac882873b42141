using System.Diagnostics;
using System.Text.Json;

namespace OpenRALeague;

/// <summary>What worker.py calls. Control messages are JSON; orders and Frames cross as flat buffers.</summary>
public sealed unsafe class Host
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
		runtime = new Runtime(JsonSerializer.Deserialize<Paths>(paths, Json), this.config.AllTraits);
	}

	public static int OrdersBytes => Layout.Seats * sizeof(Orders);
	public static int ReplyBytes => sizeof(Reply);

	/// <summary>The config as it was understood, and the layout that was compiled in.</summary>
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

	/// <summary>The roster's figures and every two-player map.</summary>
	public string Catalog()
	{
		var seats = new SeatSpec[] { new(Faction.Allies, 0, null), new(Faction.Soviet, 0, null) };
		var maps = runtime.Maps.Duels().Select(file =>
		{
			Begin(new GameSpec(file, 0, seats, []));
			return MapExport.Of(file, match.World, match.Players);
		}).ToList();
		return JsonSerializer.Serialize(new { Maps = maps, Rules = RulesExport.Of(match.World) }, Json);
	}

	public string Census() => JsonSerializer.Serialize(match.World.WorldActor.Trait<Census>().Counts);

	void Begin(GameSpec game)
	{
		match?.Dispose();
		match = null;
		match = new Match(runtime, config, game);
	}
}

sealed record Paths(string Binaries, string Engine, string Support);
sealed record Config(int DecisionTicks, int Cash, bool Fog, bool ShortGame, bool Crates, bool AllTraits);
sealed record SeatSpec(Faction Faction, int Handicap, string StockBot, int Latency = 0);
sealed record PlacementSpec(int Seat, string Actor, int X, int Y);
sealed record GameSpec(string Map, int Seed, SeatSpec[] Seats, PlacementSpec[] Placements);
