namespace OpenRALeague;

/// <summary>What one player knows of the enemy, the explored map and the ore.</summary>
sealed class Sight
{
	readonly Player player;
	readonly Grid grid;
	readonly IResourceLayer resources;
	readonly Dictionary<string, int> prices;

	/// <summary>Credits on each cell as last seen, [y, x].</summary>
	readonly int[,] ore;

	/// <summary>Once explored, a cell shows the ore that it began with until it is in view, as in OpenRA's own client.</summary>
	readonly List<(CPos Cell, int Credits)> unexplored = [];
	readonly HashSet<CPos> changedUnseen = [];
	readonly int[] blockOre = new int[Layout.Blocks * Layout.Blocks];
	readonly bool[] explored = new bool[Layout.Blocks * Layout.Blocks];

	public Sight(Player player, Grid grid)
	{
		this.player = player;
		this.grid = grid;
		resources = player.World.WorldActor.Trait<IResourceLayer>();
		prices = player.PlayerActor.Info.TraitInfo<PlayerResourcesInfo>().ResourceValues;
		ore = new int[grid.Height, grid.Width];
		for (var y = 0; y < grid.Height; y++)
			for (var x = 0; x < grid.Width; x++)
				if (CreditsOn(grid.Cell(x, y)) is var credits and > 0)
					unexplored.Add((grid.Cell(x, y), credits));
		resources.CellChanged += (cell, _) => changedUnseen.Add(cell);
	}

	/// <summary>Notes a visible building's hit points. OpenRA's frozen copy has those from when it came into view, not from when it was last seen.</summary>
	public static void Note(Piece building, Player viewer) =>
		building.LastSighting = (building.Health.HP, viewer.FrozenActorLayer.FromID(building.Actor.ActorID)?.HP ?? 0);

	public static int RememberedHitPoints(Piece building, FrozenActor frozen) =>
		frozen.HP == building.LastSighting.Frozen ? building.LastSighting.Seen : frozen.HP;

	/// <summary>An enemy piece as the player can target it: itself, its remembered copy, or Target.Invalid.</summary>
	public Target Find(Piece piece)
	{
		if (piece.Present && piece.Actor.CanBeViewedByPlayer(player) && !Disguised(piece.Actor))
			return Target.FromActor(piece.Actor);
		if (piece.Building != null && player.FrozenActorLayer.FromID(piece.Actor.ActorID) is { Visible: true, Hidden: false } frozen && frozen.Owner == piece.Owner)
			return Target.FromFrozenActor(frozen);
		return Target.Invalid;
	}

	/// <summary>The nearest cell on which the player believes there is ore, or else the given one.</summary>
	public CPos NearestOre(int x, int y)
	{
		var (nearest, least) = (grid.Cell(x, y), int.MaxValue);
		for (var v = 0; v < grid.Height; v++)
			for (var u = 0; u < grid.Width; u++)
				if (ore[v, u] > 0 && (u - x) * (u - x) + (v - y) * (v - y) is var distance && distance < least)
					(nearest, least) = (grid.Cell(u, v), distance);
		return nearest;
	}

	public void Write(ref Frame frame)
	{
		unexplored.RemoveAll(field => player.Shroud.IsExplored(field.Cell) && Learn(field.Cell, field.Credits));
		changedUnseen.RemoveWhere(cell => player.Shroud.IsVisible(cell) && Learn(cell, CreditsOn(cell)));
		frame.ExploredCount = 0;
		frame.Visible = default;
		frame.Explored = default;
		frame.Ore = default;
		for (var (row, y) = (0, 0); y < grid.Height; row++, y += Layout.Block)
			for (var (column, x) = (0, 0); x < grid.Width; column++, x += Layout.Block)
			{
				var block = row * Layout.Blocks + column;
				var middle = grid.Cell(Math.Min(x + Layout.Block / 2, grid.Width - 1), Math.Min(y + Layout.Block / 2, grid.Height - 1));
				explored[block] = explored[block] || player.Shroud.IsExplored(middle);
				if (explored[block] && player.Shroud.IsVisible(middle))
					frame.Visible[row] |= 1L << column;
				frame.ExploredCount += frame.Explored[block] = (byte)(explored[block] ? 1 : 0);
				frame.Ore[block] = (ushort)blockOre[block];
			}
	}

	public static bool Disguised(Actor actor) => actor.EffectiveOwner is { Disguised: true } guise && guise.Owner != actor.Owner;

	int CreditsOn(CPos cell) => resources.GetResource(cell) is { Type: { } type } contents ? contents.Density * prices[type] : 0;

	bool Learn(CPos cell, int credits)
	{
		var (x, y) = grid.Of(cell);
		if (grid.Contains(x, y))
		{
			blockOre[y / Layout.Block * Layout.Blocks + x / Layout.Block] += credits - ore[y, x];
			ore[y, x] = credits;
		}

		return true;
	}
}
