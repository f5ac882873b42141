using System.Reflection;
using System.Runtime.CompilerServices;
using OpenRA.FileSystem;
using OpenRA.Graphics;
using OpenRA.Network;
using OpenRA.Support;

namespace OpenRALeague;

/// <summary>Every member of OpenRA that the host needs and that is not public. They tie it to one release.</summary>
static class Internals
{
	[UnsafeAccessor(UnsafeAccessorKind.Constructor)]
	public static extern World NewWorld(string mapUid, ModData modData, OrderManager orderManager, WorldType type);

	[UnsafeAccessor(UnsafeAccessorKind.Constructor)]
	public static extern WorldRenderer NewRenderer(ModData modData, World world);

	[UnsafeAccessor(UnsafeAccessorKind.Field, Name = "GameSaveLastSyncFrame")]
	public static extern ref int FirstHashedFrame(OrderManager orderManager);

	[UnsafeAccessor(UnsafeAccessorKind.Field, Name = "constructOrderCache")]
	public static extern ref TraitInfo[] TraitsToCreate(ActorInfo actor);

	[UnsafeAccessor(UnsafeAccessorKind.Field, Name = "mt")]
	public static extern ref uint[] State(MersenneTwister random);

	[UnsafeAccessor(UnsafeAccessorKind.Field, Name = "index")]
	public static extern ref int Position(MersenneTwister random);

	[UnsafeAccessor(UnsafeAccessorKind.Field, Name = "fileSystem")]
	public static extern ref IReadOnlyFileSystem Files(SpriteCache cache);

	[UnsafeAccessor(UnsafeAccessorKind.Field, Name = "gameInfo")]
	public static extern ref GameInformation Information(World world);

	[UnsafeAccessor(UnsafeAccessorKind.Field, Name = "frozenActorsById")]
	public static extern ref Dictionary<uint, FrozenActor> FrozenActors(FrozenActorLayer layer);

	[UnsafeAccessor(UnsafeAccessorKind.Field, Name = "localImmediateOrders")]
	public static extern ref List<Order> UnsentImmediateOrders(OrderManager orderManager);

	/// <summary>Sends a packet to the server without passing it to the replay recorder.</summary>
	[UnsafeAccessor(UnsafeAccessorKind.Method, Name = "Send")]
	public static extern void SendUnrecorded(NetworkConnection connection, byte[] packet);

	public static Dictionary<string, Assembly> AssembliesByHash =>
		(Dictionary<string, Assembly>)Static(typeof(ObjectCreator), "ResolvedAssemblies").GetValue(null);

	public static WorldRenderer Renderer => (WorldRenderer)Static(typeof(Game), "worldRenderer").GetValue(null);

	/// <summary>Sets up the state that joining a server needs, as OpenRA's main program would, but with no other mods, forum key or cursors.</summary>
	public static void PrepareForServers(ModData mod)
	{
		var others = new ExternalMods();
		((System.Collections.IDictionary)Read(others, "mods")).Clear();
		typeof(Game).GetProperty(nameof(Game.ExternalMods)).SetValue(null, others);
		Game.LocalPlayerProfile = new LocalPlayerProfile(null, mod.Manifest.Get<PlayerDatabase>());

		// Without ICU only the invariant culture has plural rules, and without them a message with a number is shown as its key.
		typeof(Manifest).GetField(nameof(Manifest.FluentCulture)).SetValue(mod.Manifest, "");
		mod.InitializeLoaders(mod.DefaultFileSystem);
		Game.Settings.Graphics.DisableHardwareCursors = true;
		Game.Cursor = new CursorManager(mod.CursorProvider, mod.Manifest.CursorSheetSize);
	}

	public static void SetOrderManager(OrderManager orderManager) =>
		Static(typeof(Game), "OrderManager").SetValue(null, orderManager);

	/// <summary>
	/// A finished game queues its fanfare for a wall-clock time, and only the main loop empties that queue.
	/// Each entry would keep a whole world alive.
	/// </summary>
	public static void ForgetDelayedActions() => Static(typeof(Game), "delayedActions").SetValue(null, new ActionQueue());

	/// <summary>The logging thread wakes every millisecond, even in a worker that waits for its turn.</summary>
	public static void StopLogging()
	{
		Log.Dispose();
		var writer = Static(typeof(Log), "ChannelWriter").GetValue(null);
		writer.GetType().GetMethod("TryComplete").Invoke(writer, [null]);
	}

	/// <summary>Returns the lists of ticking traits and of their actors, which World.Tick goes through in step.</summary>
	public static (List<Actor> Actors, List<ITick> Traits) TickList(World world)
	{
		var container = ((System.Collections.IDictionary)Read(Read(world, "TraitDict"), "traits"))[typeof(ITick)];
		return ((List<Actor>)Read(container, "actors"), (List<ITick>)Read(container, "traits"));
	}

	static object Read(object owner, string name) =>
		(owner.GetType().GetField(name, BindingFlags.Instance | BindingFlags.NonPublic) ?? throw new MissingFieldException(name)).GetValue(owner);

	static FieldInfo Static(Type type, string name) =>
		type.GetField(name, BindingFlags.Static | BindingFlags.NonPublic) ?? throw new MissingFieldException(type.Name, name);
}
