namespace OpenRALeague;

/// <summary>One player's support powers, the enemy's public timers, and the dots that GPS shows.</summary>
sealed class Powers(Player player, Player enemy, List<Piece> enemies, Grid grid)
{
	/// <summary>OpenRA's key for each SupportPower.</summary>
	static readonly string[] Keys = ["SovietSpyPlane", "SovietParatroopers", "GpsPowerInfoOrder", "NukePowerInfoOrder"];

	/// <summary>A plane comes from one of eight directions; an order gives it in 256ths of a turn.</summary>
	const int FacingStep = 256 / 8;

	public Request Use(SupportPower power, CPos cell)
	{
		if (power == SupportPower.Gps || (int)power >= Keys.Length || Find(player, power) is not { Ready: true } charged)
			return null;

		var course = player.World.Map.CenterOfCell(cell) - player.World.Map.CenterOfCell(player.HomeLocation);
		var order = new Order(charged.Key, player.PlayerActor, Target.FromCell(player.World, cell), false)
		{
			ExtraData = (uint)((course.Yaw.Facing + FacingStep / 2) / FacingStep * FacingStep % 256),
		};
		return new([order], () => charged.Ready ? () => !charged.Ready : () => false);
	}

	public void Write(ref Frame frame)
	{
		for (var power = 0; power < Keys.Length; power++)
		{
			frame.Powers[power] = Record(Find(player, (SupportPower)power));
			var theirs = Find(enemy, (SupportPower)power);
			frame.EnemyPowers[power] = theirs?.Info?.DisplayTimerRelationships.HasRelationship(PlayerRelationship.Enemy) == true ? Record(theirs) : default;
		}

		// The launch uses the power up. The only public sign of a working satellite is that it prevents a reset of the shroud.
		ref var gps = ref frame.Powers[(int)SupportPower.Gps];
		gps.Held = Find(player, SupportPower.Gps)?.Instances.Count > 0;
		gps.Ready = player.PlayerActor.TraitsImplementing<IPreventsShroudReset>().Any(watcher => watcher.PreventShroudReset(player.PlayerActor));
		frame.Dots = default;
		if (gps.Ready)
			WriteDots(frame.Dots);
	}

	static SupportPowerInstance Find(Player owner, SupportPower power) =>
		owner.PlayerActor.Trait<SupportPowerManager>().Powers.GetValueOrDefault(Keys[(int)power]);

	static PowerRecord Record(SupportPowerInstance power) => power is { Disabled: false, Instances.Count: > 0 }
		? new PowerRecord { Held = true, Ready = power.Ready, Remaining = (ushort)Math.Min(power.RemainingTicks, ushort.MaxValue) }
		: default;

	void WriteDots(Span<byte> dots)
	{
		foreach (var piece in enemies)
		{
			if (!piece.Present || piece.Actor.CanBeViewedByPlayer(player) || Sight.Disguised(piece.Actor))
				continue;
			if (!piece.Actor.Info.TraitInfos<TraitInfo>().Any(trait => trait.GetType().Name == "GpsDotInfo"))
				continue;
			if (!piece.Actor.TraitsImplementing<IVisibilityModifier>().All(cloak => cloak.IsVisible(piece.Actor, player)))
				continue;

			// A gap generator hides the dots under its shroud.
			if (!player.Shroud.IsExplored(piece.Actor.CenterPosition))
				continue;

			var (x, y) = grid.Of(piece.Actor.CenterPosition);
			var layer = piece.Building == null ? 0 : 1;
			ref var count = ref dots[(layer * Layout.Blocks + (int)y / Layout.Block) * Layout.Blocks + (int)x / Layout.Block];
			count = (byte)Math.Min(count + 1, byte.MaxValue);
		}
	}
}
