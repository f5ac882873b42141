namespace OpenRALeague;

/// <summary>An oil derrick that no player held when the game began.</summary>
sealed record Derrick(Actor Actor, CPos Corner, WPos Centre, CPos[] Cells)
{
	public static Derrick[] AllOf(World world) => world.Actors
		.Where(actor => actor.Info.Name == Layout.RosterNames[(int)Kind.OilDerrick] && !actor.Owner.Playable && world.Map.Contains(actor.Location))
		.Select(actor => new Derrick(actor, actor.Location, actor.CenterPosition, [.. actor.Info.TraitInfo<BuildingInfo>().Tiles(actor.Location)]))
		.Take(Layout.MaxDerricks).ToArray();
}

/// <summary>Who holds each derrick, as one player last saw it.</summary>
sealed class Derricks(Player player, Grid grid, Derrick[] all)
{
	readonly Holder[] holders = new Holder[all.Length];

	public Derrick Capturable(int number) => (uint)number < all.Length && holders[number] is Holder.Neutral or Holder.Enemy ? all[number] : null;

	/// <summary>GPS shows each derrick as a dot in its owner's colour.</summary>
	public void Write(ref Frame frame, bool gps)
	{
		frame.DerrickCount = all.Length;
		for (var number = 0; number < all.Length; number++)
		{
			var derrick = all[number];
			var holder = derrick.Actor.IsDead ? Holder.Destroyed : HolderOf(derrick.Actor.Owner);
			var shown = Array.Exists(derrick.Cells, player.Shroud.IsVisible) || (gps && player.Shroud.IsExplored(derrick.Centre));
			if (shown || holder == Holder.Own || holders[number] == Holder.Own)
				holders[number] = holder;

			var (x, y) = grid.Of(derrick.Centre);
			frame.Derricks[number] = new DerrickRecord { X = x, Y = y, Holder = (byte)holders[number] };
		}

		((Span<DerrickRecord>)frame.Derricks)[all.Length..].Clear();
	}

	Holder HolderOf(Player owner) => owner == player ? Holder.Own : owner.Playable ? Holder.Enemy : Holder.Neutral;
}
