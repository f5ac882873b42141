using OpenRA.FileFormats;
using OpenRA.Network;

namespace OpenRALeague;

public sealed class OrderWatchInfo : TraitInfo<OrderWatch> { }

/// <summary>Reports each order that is about to be resolved, with its client. It is the last of the world's order validators.</summary>
public sealed class OrderWatch : IValidateOrder
{
	public event Action<int, Order> Resolving = (_, _) => { };

	bool IValidateOrder.OrderValidation(OrderManager orderManager, World world, int clientId, Order order)
	{
		Resolving(clientId, order);
		return true;
	}
}

/// <summary>
/// Collects a local game's orders, and writes them as an .orarep. The replay's lobby makes every tick a network frame, so that
/// each order acts on the tick on which it did here. It has no sync hashes, because the dropped traits would make them differ from a client's.
/// </summary>
sealed class Recording
{
	const int Server = 0;

	/// <summary>A client declares the winner a tick after the loser, and shows the result 1.5 seconds later.</summary>
	const int ClosingTicks = 50;

	readonly World world;
	readonly Dictionary<(int Frame, int Client), List<byte>> orders = [];

	public Recording(World world)
	{
		this.world = world;
		world.WorldActor.Trait<OrderWatch>().Resolving += (client, order) => orders.GetOrAdd((world.WorldTick + 1, client)).AddRange(order.Serialize());
	}

	public byte[] Write(Player[] players, string[] names)
	{
		var lobby = Session.Deserialize(world.LobbyInfo.Serialize(), nameof(Recording));
		lobby.GlobalSettings.NetFrameInterval = 1;

		// A replay resolves orders client by client. The admin gives the stock bots' orders, which were resolved last.
		lobby.Clients = [.. lobby.Clients.OrderBy(client => client.IsAdmin)];

		var game = Internals.Information(world);
		var over = Seat.Decided(players);
		game.FinalGameTick = world.WorldTick;
		game.EndTimeUtc = game.StartTimeUtc.AddMilliseconds(world.WorldTick * world.Timestep);
		foreach (var (player, name) in players.Zip(names))
		{
			var entry = game.GetPlayer(player);
			if (!player.IsBot)
				entry.Name = lobby.ClientWithIndex(player.ClientIndex).Name = Settings.SanitizedPlayerName(name);
			if (over)
				(entry.Outcome, entry.OutcomeTimestampUtc) = (Seat.Beaten(player, players.First(other => other != player)) ? WinState.Lost : WinState.Won, game.EndTimeUtc);
		}

		var file = new MemoryStream();
		using var writer = new BinaryWriter(file);
		void Packet(int client, int frame, byte[] data)
		{
			writer.Write(client);
			writer.Write(sizeof(int) + data.Length);
			writer.Write(frame);
			writer.Write(data);
		}

		Packet(Server, 0, Order.FromTargetString("SyncInfo", lobby.Serialize(), true).Serialize());
		Packet(Server, 0, Order.FromTargetString("StartGame", "", true).Serialize());
		for (var frame = 1; frame <= world.WorldTick + (over ? ClosingTicks : 0); frame++)
			foreach (var client in lobby.NonBotClients)
				Packet(client.Index, frame, orders.GetValueOrDefault((frame, client.Index))?.ToArray() ?? []);
		new ReplayMetadata(game).Write(writer);
		writer.Flush();
		return file.ToArray();
	}
}
