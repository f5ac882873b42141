namespace OpenRALeague;

/// <summary>One player's production queues: the orders that change them, and their part of a Frame.</summary>
sealed class Production(Player player, Ledger ledger, Sites sites)
{
	readonly World world = player.World;

	/// <summary>The actor that this player builds for each Kind, or null.</summary>
	readonly ActorInfo[] roster = Array.ConvertAll(Layout.RosterNames, name => Looks.BuiltBy(player, name));

	/// <summary>The buildings that were placed in this tick, and will appear at its end.</summary>
	readonly List<ProductionItem> placing = [];
	int placingTick;

	public Request Produce(int kind, int count) =>
		count > 0 && CanProduce(kind) ? ChangeQueue(kind, Order.StartProduction(player.PlayerActor, roster[kind].Name, count)) : null;

	public Request Cancel(int kind) =>
		QueueOf(kind)?.AllQueued().LastOrDefault(item => item.Item == roster[kind].Name) is { } last && !BeingPlaced(last)
			? ChangeQueue(kind, Order.CancelProduction(player.PlayerActor, roster[kind].Name, 1))
			: null;

	public Request Place(int kind, CPos near)
	{
		if (QueueOf(kind)?.CurrentItem() is not { Done: true } item || item.Item != roster[kind].Name || BeingPlaced(item))
			return null;
		if (!roster[kind].HasTraitInfo<BuildingInfo>() || sites.Claim(roster[kind], near) is not { } corner)
			return null;

		var order = new Order("PlaceBuilding", player.PlayerActor, Target.FromCell(world, corner), false)
		{
			TargetString = item.Item,
			ExtraData = player.PlayerActor.ActorID,
		};

		// This returns false because the Ledger counts the order as executed when the building appears.
		return new([order], () => () =>
		{
			if (!BeingPlaced(item))
				placing.Add(item);
			return false;
		});
	}

	public void Write(ref Frame frame)
	{
		frame.Queued = default;
		for (var role = 0; role < Layout.Queues; role++)
		{
			var items = ledger.Items(role);
			ref var queue = ref frame.Queues[role];
			queue = new QueueRecord { Kind = Layout.NoKind, Length = (ushort)items.Count };
			foreach (var item in items)
			{
				queue.Unpaid += item.RemainingCost;
				if (Looks.RosterIndex(item.Item) is var kind and >= 0 && frame.Queued[kind] < byte.MaxValue)
					frame.Queued[kind]++;
			}

			if (items is [var first, ..])
			{
				var actor = world.Map.Rules.Actors[first.Item];
				queue.Kind = (byte)(Looks.Of(actor)?.Kind ?? Kind.OtherBuilding + role);
				queue.Progress = (byte)(100 * (first.TotalTime - first.RemainingTime) / first.TotalTime);
				queue.Ready = first.Done && actor.HasTraitInfo<BuildingInfo>();
			}
		}

		for (var kind = 0; kind < roster.Length; kind++)
			frame.Buildable[kind] = (byte)(CanProduce(kind) ? 1 : 0);
	}

	bool CanProduce(int kind) => QueueOf(kind) is { Enabled: true } queue && queue.CanBuild(roster[kind]);

	ProductionQueue QueueOf(int kind) =>
		kind < roster.Length && roster[kind] != null && Layout.RosterQueues[kind] is var queue and not Layout.NoQueue ? ledger.Queues[queue] : null;

	Request ChangeQueue(int kind, Order order) => new([order], () =>
	{
		var items = ledger.Items(Layout.RosterQueues[kind]);
		var before = items.Count;
		return () =>
		{
			ledger.Audit();
			return items.Count != before;
		};
	});

	bool BeingPlaced(ProductionItem item)
	{
		if (placingTick != world.WorldTick)
			placing.Clear();
		placingTick = world.WorldTick;
		return placing.Contains(item);
	}
}
