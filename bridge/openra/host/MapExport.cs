namespace OpenRALeague;

/// <summary>The static map, read from a game that has just begun. Grids are row by row.</summary>
sealed record MapExport(
	string File, string Title, string Custom, int Width, int Height, byte[] Ground, byte[] Ore, byte[] Gems, int[][] Mines, int[][] Spawns, int[][] Derricks)
{
	public static MapExport Of(string file, World world, Player[] players)
	{
		var grid = new Grid(world.Map);
		var resources = world.WorldActor.Trait<IResourceLayer>();
		var cells = Enumerable.Range(0, grid.Width * grid.Height).Select(i => grid.Cell(i % grid.Width, i / grid.Width)).ToArray();
		int[] At(CPos cell, params int[] rest) => [grid.Of(cell).X, grid.Of(cell).Y, .. rest];

		return new MapExport(
			file, world.Map.Title, CustomOf(world.Map, players), grid.Width, grid.Height,
			Array.ConvertAll(cells, cell => (byte)TerrainOf(world, cell)),
			Array.ConvertAll(cells, cell => (byte)resources.GetResource(cell).Density),
			Array.ConvertAll(cells, cell => (byte)(resources.GetResource(cell).Type == "Gems" ? 1 : 0)),
			world.Actors.Where(actor => actor.Info.Name is "mine" or "gmine" && world.Map.Contains(actor.Location))
				.Select(mine => At(mine.Location, mine.Info.Name == "gmine" ? 1 : 0)).ToArray(),
			Array.ConvertAll(players, player => At(player.HomeLocation)),
			Array.ConvertAll(Derrick.AllOf(world), derrick => At(derrick.Corner)));
	}

	/// <summary>What the map adds to the stock game, or null. A tint or weather does not count.</summary>
	static string CustomOf(Map map, Player[] players)
	{
		IEnumerable<MiniYamlNode> Own(MiniYaml section) => section == null ? [] : FieldLoader.GetValue<string[]>("files", section.Value ?? "")
			.SelectMany(file => MiniYaml.FromStream(map.Open(file), file)).Concat(section.Nodes);

		if (Own(map.RuleDefinitions).SelectMany(actor => actor.Value.Nodes).Any(trait => !DrawOnly.IsNamed(trait.Key.TrimStart('-').Split('@')[0])))
			return "rules";
		if (Own(map.WeaponDefinitions).Any())
			return "weapons";
		if (Own(map.SequenceDefinitions).Any())
			return "animations";

		var owners = map.ActorDefinitions.Select(actor => actor.Value.NodeWithKeyOrDefault("Owner")?.Value.Value);
		return owners.Intersect(players.Select(player => player.InternalName)).Any() ? "starting forces" : null;
	}

	static Terrain TerrainOf(World world, CPos cell)
	{
		if (world.ActorMap.GetActorsAt(cell).Any(actor => actor.OccupiesSpace is not Mobile && !actor.Info.HasTraitInfo<CrateInfo>()))
			return Terrain.Blocked;

		// Ore hides the ground that it lies on, which can be built on once it is gone.
		var type = world.Map.GetTerrainInfo(cell).Type;
		if (type is "Ore" or "Gems")
			type = world.Map.Rules.TerrainInfo.TerrainTypes[world.Map.Rules.TerrainInfo.GetTerrainIndex(world.Map.Tiles[cell])].Type;

		return type switch
		{
			"Clear" => Terrain.Clear,
			"Road" => Terrain.Road,

			// Units can cross these, but nothing can be built on them.
			"Rough" or "Bridge" => Terrain.Rough,
			"Beach" => Terrain.Beach,
			"Water" or "River" => Terrain.Water,
			_ => Terrain.Blocked,
		};
	}
}
