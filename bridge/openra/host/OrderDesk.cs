using OpenRA.Activities;
using OpenRA.Network;

namespace OpenRALeague;

/// <summary>
/// Turns one player's orders into those that a person's clicks would give. They pass OpenRA's validators and
/// take effect at once, so each is judged against the state that the one before it left.
/// </summary>
sealed class OrderDesk(Player player, OrderManager manager, Roll roll, Grid grid, Sight sight, Ledger ledger, ActorInfo[] roster)
{
	readonly World world = player.World;
	readonly Sites sites = new(player, roll, grid, sight);
	readonly List<ProductionItem> placing = [];
	int placingTick;

	/// <summary>Whether the order was valid.</summary>
	public bool Take(in OrderRecord order) => (Verb)order.Verb switch
	{
		Verb.Produce => Produce(order.Kind, order.Count),
		Verb.Cancel => Cancel(order.Kind),
		Verb.Place => grid.Contains(order.X, order.Y) && Place(order.Kind, grid.Cell(order.X, order.Y)),
		_ => roll.Find(order.Actor) is { Present: true } piece && piece.Owner == player && Command(piece, order),
	};

	public bool CanProduce(int kind) => QueueOf(kind) is { Enabled: true } queue && queue.CanBuild(roster[kind]);

	ProductionQueue QueueOf(int kind) => kind < roster.Length && Layout.RosterQueues[kind] != Layout.NoQueue ? ledger.Queues[Layout.RosterQueues[kind]] : null;

	bool Produce(int kind, int count) =>
		count > 0 && CanProduce(kind) && ChangeQueue(kind, Order.StartProduction(player.PlayerActor, roster[kind].Name, count));

	bool Cancel(int kind) =>
		QueueOf(kind)?.AllQueued().LastOrDefault(item => item.Item == roster[kind].Name) is { } last && !BeingPlaced(last)
		&& ChangeQueue(kind, Order.CancelProduction(player.PlayerActor, roster[kind].Name, 1));

	bool ChangeQueue(int kind, Order order)
	{
		var items = ledger.Items(Layout.RosterQueues[kind]);
		var before = items.Count;
		var valid = Issue(order);
		ledger.Audit();
		return Done(valid, items.Count != before);
	}

	// The ledger counts it as executed once the building stands, at the end of the tick.
	bool Place(int kind, CPos near)
	{
		if (QueueOf(kind)?.CurrentItem() is not { Done: true } item || item.Item != roster[kind].Name || BeingPlaced(item))
			return false;
		if (!roster[kind].HasTraitInfo<BuildingInfo>() || sites.Claim(roster[kind], near) is not { } corner)
			return false;

		placing.Add(item);
		return Issue(new Order("PlaceBuilding", player.PlayerActor, Target.FromCell(world, corner), false)
		{
			TargetString = item.Item,
			ExtraData = player.PlayerActor.ActorID,
		});
	}

	bool BeingPlaced(ProductionItem item)
	{
		if (placingTick != world.WorldTick)
			placing.Clear();
		placingTick = world.WorldTick;
		return placing.Contains(item);
	}

	bool Command(Piece piece, in OrderRecord order)
	{
		var verb = (Verb)order.Verb;
		if (verb == Verb.Repair)
			return Repair(piece);
		if (verb == Verb.Attack)
			return Attack(piece, roll.Find(order.Target));
		if (piece.Actor.OccupiesSpace is not Mobile || !grid.Contains(order.X, order.Y))
			return false;

		var cell = grid.Cell(order.X, order.Y);
		return verb switch
		{
			Verb.Move => Send(piece, "Move", Target.FromCell(world, cell)),

			// A plain AttackMove walks past buildings that cannot shoot.
			Verb.AttackMove => Send(piece, "AssaultMove", Target.FromCell(world, cell)),
			Verb.Harvest => piece.Harvester != null && Send(piece, "Harvest", Target.FromCell(world, sight.NearestOre(order.X, order.Y))),
			Verb.Deploy => piece.Kind == Kind.Mcv && Deploy(piece, cell),
			_ => false,
		};
	}

	bool Attack(Piece piece, Piece enemy)
	{
		if (enemy == null || enemy.Owner == player)
			return false;

		var target = sight.Find(enemy);
		return target.Type != TargetType.Invalid
			&& piece.Actor.TraitsImplementing<AttackBase>().Any(attack => attack.HasAnyValidWeapons(target))
			&& Send(piece, "Attack", target);
	}

	bool Deploy(Piece mcv, CPos near) =>
		sites.ForYard(mcv.Actor, near) is { } cell
		&& Issue(new Order("Move", mcv.Actor, Target.FromCell(world, cell), false))
		&& Send(mcv, "DeployTransform", Target.Invalid, queued: true);

	// OpenRA's order is a toggle, which would stop a repair that is under way.
	bool Repair(Piece piece)
	{
		if (piece.Repair == null || piece.Health.HP == piece.Health.MaxHP)
			return false;

		var valid = piece.Repair.Repairers.Count > 0 || Issue(new Order("RepairBuilding", player.PlayerActor, Target.FromActor(piece.Actor), false));
		return Done(valid, piece.Repair.Repairers.Count > 0);
	}

	bool Send(Piece piece, string order, in Target target, bool queued = false)
	{
		var before = LastActivity(piece.Actor);
		if (!Issue(new Order(order, piece.Actor, target, queued)))
			return false;

		piece.Ordered = LastActivity(piece.Actor);
		return Done(true, piece.Ordered != null && piece.Ordered != before);
	}

	static Activity LastActivity(Actor actor)
	{
		var activity = actor.CurrentActivity;
		while (activity?.NextActivity != null)
			activity = activity.NextActivity;
		return activity;
	}

	bool Issue(Order order)
	{
		foreach (var validator in world.OrderValidators)
			if (!validator.OrderValidation(manager, world, player.ClientIndex, order))
				return false;

		order.Subject.ResolveOrder(order);
		return true;
	}

	bool Done(bool valid, bool tookEffect)
	{
		if (valid && tookEffect)
			ledger.Totals.Executed++;
		return valid;
	}
}
