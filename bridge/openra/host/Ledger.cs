namespace OpenRALeague;

/// <summary>The trait that OverlayMod adds to each player.</summary>
public sealed class LedgerInfo : TraitInfo
{
	public override object Create(ActorInitializer init) => new Ledger(init.Self.Owner);
}

/// <summary>A player's running totals, counted from the game's own events.</summary>
sealed class Ledger(Player player) : INotifyKilled, INotifyDamage, INotifyResourceAccepted
{
	public Totals Totals;

	/// <summary>The production queues, indexed by Role. The last one builds ships, and Frames do not show it.</summary>
	public ProductionQueue[] Queues;

	static readonly string[] QueueTypes = ["Building", "Defense", "Infantry", "Vehicle", "Aircraft", "Ship"];

	readonly List<string> arrivals = [];
	readonly HashSet<ProductionItem> ready = [];
	readonly List<Well> wells = [];
	List<ProductionItem>[] audited;
	List<ProductionItem>[] live;
	Roll roll;
	Player enemy;
	int refunded;

	public void Open(Roll roll, Player enemy)
	{
		this.roll = roll;
		this.enemy = enemy;
		Queues = QueueTypes.Select(type => player.PlayerActor.TraitsImplementing<ProductionQueue>().Single(queue => queue.Info.Type == type)).ToArray();
		live = Queues.Select(queue => (List<ProductionItem>)queue.AllQueued()).ToArray();
		audited = Queues.Select(_ => new List<ProductionItem>()).ToArray();
		player.World.ActorAdded += actor =>
		{
			if (actor.Owner != player)
				return;

			arrivals.Add(actor.Info.Name);
			wells.AddRange(actor.TraitsImplementing<CashTrickler>().Select(trickler => new Well(actor, trickler)));
			if (player.World.WorldTick > 0)
				Totals.Earned += actor.Info.TraitInfos<GivesCashOnCaptureInfo>().Sum(prize => prize.Amount);
		};
		player.World.ActorRemoved += actor =>
		{
			wells.RemoveAll(well => well.Actor == actor);
			if (actor.Owner == player && actor.CurrentActivity?.GetType().Name == "Sell" && actor.TraitOrDefault<Health>() is { HP: > 0 } health)
				refunded += (int)((long)actor.GetSellValue() * actor.Info.TraitInfo<SellableInfo>().RefundPercent * health.HP / (100L * health.MaxHP));
		};
	}

	public List<ProductionItem> Items(int queue) => live[queue];

	public int Spent(PlayerResources resources) => resources.Spent - refunded;

	/// <summary>Queues raise no events, so they are compared with their last state after every tick and order.</summary>
	public void Audit()
	{
		for (var queue = 0; queue < live.Length; queue++)
		{
			var (before, now) = (audited[queue], live[queue]);
			if (now.Count > 0 && now[0].Done && IsBuilding(now[0]) && ready.Add(now[0]))
				Totals.Completed++;

			if (Same(before, now))
				continue;

			Totals.Started += now.Except(before).Count();
			foreach (var item in before.Except(now))
				Settle(item);
			before.Clear();
			before.AddRange(now);
		}

		arrivals.Clear();
		foreach (var well in wells)
			Totals.Earned += well.Collect();
	}

	/// <summary>A source of steady income, such as an oil derrick. A payment shows as a restart of its countdown.</summary>
	sealed class Well(Actor actor, CashTrickler trickler)
	{
		int countdown = trickler.Ticks;

		public Actor Actor => actor;

		public int Collect()
		{
			var paid = countdown == 0 && trickler.Ticks > 0;
			countdown = trickler.Ticks;
			return paid ? trickler.Info.Amount : 0;
		}
	}

	static bool Same(List<ProductionItem> before, List<ProductionItem> now)
	{
		if (before.Count != now.Count)
			return false;
		for (var i = 0; i < now.Count; i++)
			if (before[i] != now[i])
				return false;
		return true;
	}

	bool IsBuilding(ProductionItem item) => player.World.Map.Rules.Actors[item.Item].HasTraitInfo<BuildingInfo>();

	void Settle(ProductionItem item)
	{
		var building = ready.Remove(item);
		if (!item.Done || !arrivals.Remove(item.Item))
		{
			Totals.Cancelled++;

			// The part that was paid in ore has by now been added back to the remaining cost.
			refunded += item.TotalCost - item.RemainingCost + Math.Max(item.ResourcesPaid, 0);
			return;
		}

		Totals.Produced += item.TotalCost;
		if (!building)
			Totals.Completed++;
		else
		{
			Totals.Placed++;
			if (!player.IsBot)
				Totals.Executed++;
		}
	}

	void INotifyKilled.Killed(Actor victim, AttackInfo attack)
	{
		// OpenRA blows up whatever a defeated player has left.
		if (player.WinState == WinState.Lost || roll?.Find(victim) is not { } piece)
			return;

		Totals.Lost += piece.Looks.Value;
		if (attack.Attacker?.Owner == enemy && victim.CanBeViewedByPlayer(enemy))
			enemy.PlayerActor.Trait<Ledger>().Totals.Killed += piece.Looks.Value;
	}

	void INotifyDamage.Damaged(Actor victim, AttackInfo attack)
	{
		if (roll?.Find(victim) is { Building: not null } piece && piece.Health.HP > 0 && victim.CanBeViewedByPlayer(enemy))
			Sight.Note(piece, enemy);
	}

	void INotifyResourceAccepted.OnResourceAccepted(Actor self, Actor refinery, string resourceType, int count, int value) =>
		Totals.Earned += value;
}
