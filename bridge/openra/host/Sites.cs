namespace OpenRALeague;

/// <summary>Finds room for one player's buildings.</summary>
sealed class Sites(Player player, Roll roll, Grid grid, Sight sight, int latency)
{
	readonly World world = player.World;
	readonly BuildingInfluence influence = player.World.WorldActor.Trait<BuildingInfluence>();

	/// <summary>Sites that are reserved for buildings whose orders have not yet taken effect.</summary>
	readonly List<(Rectangle Box, int Arrives)> claims = [];

	/// <summary>The top left corner of the site for Verb.Place, or null.</summary>
	public CPos? Claim(ActorInfo actor, CPos near)
	{
		claims.RemoveAll(claim => claim.Arrives < world.WorldTick);
		var claimed = claims.ConvertAll(claim => claim.Box);

		var building = actor.TraitInfo<BuildingInfo>();
		var size = building.Dimensions;
		var standing = roll.Pieces.SelectMany(pieces => pieces)
			.Where(piece => piece.Building != null && Knows(piece))
			.Select(piece => Box(piece.Actor.Location, piece.Building.Dimensions, 0))
			.Concat(claimed).ToList();

		CPos? site = null;
		foreach (var corner in Nearest(near, size))
		{
			var touches = standing.Exists(Box(corner, size, 1).IntersectsWith);
			if ((touches && site != null) || claimed.Exists(Box(corner, size, 0).IntersectsWith))
				continue;
			if (!building.Tiles(corner).All(cell => Free(cell, building, null)) || !building.IsCloseEnoughToBase(world, player, actor, corner))
				continue;

			site = corner;
			if (!touches)
				break;
		}

		if (site != null)
			claims.Add((Box(site.Value, size, 0), world.WorldTick + latency));
		return site;
	}

	/// <summary>The cell on which the MCV can unpack, as far as the player can tell, or null.</summary>
	public CPos? ForYard(Actor mcv, CPos near)
	{
		var transforms = mcv.Info.TraitInfo<TransformsInfo>();
		var yard = world.Map.Rules.Actors[transforms.IntoActor].TraitInfo<BuildingInfo>();
		foreach (var cell in Nearest(near, new CVec(1, 1)))
			if (yard.Tiles(cell + transforms.Offset).All(tile => Free(tile, yard, mcv)))
				return cell;
		return null;
	}

	bool Knows(Piece piece) => piece.Owner == player ? piece.Present : sight.Find(piece).Type != TargetType.Invalid;

	/// <summary>Whether the player believes that a cell is free. Ore blocks it even under fog, as it does in a client's placement preview.</summary>
	bool Free(CPos cell, BuildingInfo building, Actor ignored)
	{
		bool Blocks(Actor actor) => actor != ignored && (roll.Find(actor) is not { Gone: false } piece || Knows(piece));

		return world.Map.Contains(cell) && building.TerrainTypes.Contains(world.Map.GetTerrainInfo(cell).Type)
			&& !world.ActorMap.GetActorsAt(cell).Any(Blocks) && !influence.GetBuildingsAt(cell).Any(Blocks);
	}

	static Rectangle Box(CPos corner, CVec size, int margin) =>
		new(corner.X - margin, corner.Y - margin, size.X + 2 * margin, size.Y + 2 * margin);

	/// <summary>The possible top left corners of a box of that size, sorted by the distance from the box's centre to the cell.</summary>
	IEnumerable<CPos> Nearest(CPos cell, CVec size) =>
		Offsets.GetOrAdd(size, ByDistance).Select(offset => cell + offset).Where(corner => grid.Of(corner) is var (x, y) && grid.Contains(x, y));

	static readonly Dictionary<CVec, CVec[]> Offsets = [];

	static CVec[] ByDistance(CVec size)
	{
		// Distances are in half cells, so that they are integers.
		int Distance(CVec offset) => (2 * offset + size - new CVec(1, 1)).LengthSquared;

		var range = Enumerable.Range(-Layout.PlaceRadius - 2, 2 * Layout.PlaceRadius + 3);
		return range.SelectMany(y => range.Select(x => new CVec(x, y)))
			.Where(offset => Distance(offset) <= 4 * Layout.PlaceRadius * Layout.PlaceRadius).OrderBy(Distance).ToArray();
	}
}
