using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Threading;

namespace OpenRALeague;

/// <summary>The queues through which the Client's thread and the agent talk.</summary>
sealed class Mailbox
{
	/// <summary>A poll returns after this many milliseconds even with no news, so that the worker is never taken for hung.</summary>
	const int LongestWait = 200;

	readonly BlockingCollection<object> news = [];
	readonly BlockingCollection<OrderRecord[]> orders = [];

	public volatile bool Leaving;

	public void Post(object item) => news.Add(item);

	public List<object> Collect()
	{
		var items = new List<object>();
		while (news.TryTake(out var item, items.Count == 0 ? LongestWait : 0))
			items.Add(item);
		return items;
	}

	public void Give(byte[] records) => orders.Add(MemoryMarshal.Cast<byte, OrderRecord>(records).ToArray());

	/// <summary>The orders of the agent's next step, or null.</summary>
	public OrderRecord[] TakeOrders(bool wait) => orders.TryTake(out var given, wait ? LongestWait : 0) ? given : null;
}

/// <summary>The methods that network/engine.py calls.</summary>
public sealed partial class Host
{
	readonly Mailbox mail = new();

	public string Connect(string venue)
	{
		var client = new Client(runtime, config, JsonSerializer.Deserialize<Venue>(venue, Json), mail);
		new Thread(client.Run) { IsBackground = true }.Start();
		return "";
	}

	/// <summary>Takes one step's orders, in base 64.</summary>
	public string Give(string orders)
	{
		mail.Give(Convert.FromBase64String(orders));
		return "";
	}

	public string Poll(string _) => JsonSerializer.Serialize(mail.Collect(), Json);

	public string Leave(string _)
	{
		mail.Leaving = true;
		return "";
	}
}
