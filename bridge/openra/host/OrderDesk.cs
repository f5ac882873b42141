using OpenRA.Activities;
using OpenRA.Mods.Common.Activities;

namespace OpenRALeague;

/// <summary>Checks one player's orders against the current state of the game, and turns the valid ones into Requests.</summary>
sealed class OrderDesk(Player player, Roll roll, Grid grid, Sight sight, Sites sites, Production production, Derricks derricks, Powers powers, int latency)
{
	readonly World world = player.World;

	/// <summary>Returns null if the order is not valid.</summary>
	public Request Take(in OrderRecord order)
	{
		CPos? cell = grid.Contains(order.X, order.Y) ? grid.Cell(order.X, order.Y) : null;
		var request = (Verb)order.Verb switch
		{
			Verb.Produce => production.Produce(order.Kind, order.Count),
			Verb.Cancel => production.Cancel(order.Kind),
			Verb.Place => cell == null ? null : production.Place(order.Kind, cell.Value),
			Verb.UsePower => cell == null ? null : powers.Use((SupportPower)order.Kind, cell.Value),
			_ => roll.Find(order.Actor) is { Present: true } piece && piece.Owner == player ? Command(piece, order, cell) : null,
		};
		return request != null && Array.TrueForAll(request.Orders, each => each.Subject.AcceptsOrder(each.OrderString)) ? request : null;
	}

	Request Command(Piece piece, in OrderRecord order, CPos? cell) => (Verb)order.Verb switch
	{
		Verb.Repair => Repair(piece),
		Verb.Sell => Sell(piece),
		Verb.Attack => Attack(piece, roll.Find(order.Target)),
		_ when piece.Actor.OccupiesSpace is not (Mobile or Aircraft) => null,
		Verb.Stop => new([new Order("Stop", piece.Actor, false)], () => () => true),
		Verb.Capture => Capture(piece, derricks.Capturable(order.Target)),
		Verb.RepairAtDepot => RepairAtDepot(piece),
		Verb.Rearm => Rearm(piece),
		_ when cell == null => null,
		Verb.Move => Send(piece, To(piece, "Move", cell.Value)),

		// A plain AttackMove walks past buildings that cannot shoot.
		Verb.AttackMove => Send(piece, To(piece, "AssaultMove", cell.Value)),
		Verb.Harvest when piece.Harvester != null => Send(piece, To(piece, "Harvest", sight.NearestOre(order.X, order.Y))),
		Verb.Deploy when piece.Looks.Kind == Kind.Mcv && sites.ForYard(piece.Actor, cell.Value) is { } site =>
			Send(piece, To(piece, "Move", site), new Order("DeployTransform", piece.Actor, true)),
		_ => null,
	};

	Order To(Piece piece, string order, CPos cell) => new(order, piece.Actor, Target.FromCell(world, cell), false);

	Request Attack(Piece piece, Piece enemy)
	{
		if (enemy == null || enemy.Owner == player || sight.Find(enemy) is not { Type: not TargetType.Invalid } target)
			return null;

		// An aircraft's weapons are paused while it has no ammunition, and the order then sends it to rearm.
		bool Hits(AttackBase attack) => piece.Aircraft == null
			? attack.HasAnyValidWeapons(target)
			: attack.Armaments.Any(armament => armament.Weapon.IsValidAgainst(target, world, piece.Actor));

		return piece.Actor.TraitsImplementing<AttackBase>().Any(Hits)
			? Send(piece, new Order("Attack", piece.Actor, target, false)) with { Stands = () => sight.Find(enemy).Type != TargetType.Invalid }
			: null;
	}

	// An engineer gives up on a target that it cannot see, so it first walks there.
	Request Capture(Piece piece, Derrick derrick)
	{
		if (derrick == null || piece.Looks.Kind != Kind.Engineer)
			return null;

		var inView = !derrick.Actor.IsDead && derrick.Actor.CanBeViewedByPlayer(player);
		var capture = new Order("CaptureActor", piece.Actor, Target.FromActor(derrick.Actor), !inView);
		return inView ? Send(piece, capture) : Send(piece, To(piece, "Move", derrick.Corner), capture);
	}

	static Request RepairAtDepot(Piece piece) =>
		piece.Aircraft == null && piece.Health.HP < piece.Health.MaxHP && piece.Actor.TraitOrDefault<Repairable>()?.FindRepairBuilding(piece.Actor) is { } depot
			? Send(piece, new Order("Repair", piece.Actor, Target.FromActor(depot), false))
			: null;

	static Request Rearm(Piece piece) =>
		piece.Ammo is { HasFullAmmo: false } && ReturnToBase.ChooseResupplier(piece.Actor, false) != null
			? Send(piece, new Order("ReturnToBase", piece.Actor, false))
			: null;

	static Request Sell(Piece piece)
	{
		if (piece.Building == null || piece.Actor.TraitOrDefault<Sellable>() is not { IsTraitDisabled: false } sellable)
			return null;

		return new([new Order("Sell", piece.Actor, false)], () => sellable.IsTraitDisabled ? () => false : () => true);
	}

	// OpenRA's order is a toggle, which would stop a repair that is under way, or is about to start.
	Request Repair(Piece piece)
	{
		if (piece.Repair == null || piece.Health.HP == piece.Health.MaxHP)
			return null;

		bool Repairing() => piece.Repair.Repairers.Count > 0;
		if (Repairing() || (latency > 0 && world.WorldTick <= piece.RepairArrives))
			return new([], () => Repairing);

		piece.RepairArrives = world.WorldTick + latency;
		return new([new Order("RepairBuilding", player.PlayerActor, Target.FromActor(piece.Actor), false)], () => Repairing);
	}

	static Request Send(Piece piece, params Order[] orders) => new(orders, () =>
	{
		var before = LastActivity(piece.Actor);
		return () => (piece.Ordered = LastActivity(piece.Actor)) != null && piece.Ordered != before;
	});

	static Activity LastActivity(Actor actor)
	{
		var activity = actor.CurrentActivity;
		while (activity?.NextActivity != null)
			activity = activity.NextActivity;
		return activity;
	}
}
