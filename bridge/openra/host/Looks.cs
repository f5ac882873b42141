using OpenRA.Mods.Common.Traits.Render;

namespace OpenRALeague;

/// <summary>The Kind and the price with which a Frame shows an actor.</summary>
readonly record struct Looks(Kind Kind, int Value)
{
	/// <summary>Returns null for the actors that Frames leave out: wrecks, mines, cameras and the like.</summary>
	public static Looks? Of(ActorInfo actor) => KindOf(actor) is { } kind ? new(kind, actor.TraitInfoOrDefault<ValuedInfo>()?.Cost ?? 0) : null;

	/// <summary>An enemy sees one of France's fake structures as the building whose picture it has.</summary>
	public static Looks? ToEnemy(ActorInfo actor, Ruleset rules)
	{
		var fake = actor.TraitInfos<GivesBuildableAreaInfo>().Any(area => area.AreaTypes.Contains("fake"));
		var picture = fake ? actor.TraitInfoOrDefault<RenderSpritesInfo>()?.Image?.ToLowerInvariant() : null;
		return Of(picture != null && rules.Actors.TryGetValue(picture, out var imitated) ? imitated : actor);
	}

	/// <summary>The actor's Kind if it is in the roster, or else -1. A country's own version, such as `afld.ukraine`, counts as the actor itself.</summary>
	public static int RosterIndex(string actor) =>
		Array.IndexOf(Layout.RosterNames, actor.Split('.') is [var common, var country] && Countries.Contains(country) ? common : actor);

	/// <summary>The actor that a player builds for a name in the roster. It is null for a catch-all, and if the map's rules have removed it.</summary>
	public static ActorInfo BuiltBy(Player player, string name) =>
		player.World.Map.Rules.Actors.GetValueOrDefault($"{name}.{player.Faction.InternalName}") ?? player.World.Map.Rules.Actors.GetValueOrDefault(name);

	static Kind? KindOf(ActorInfo actor)
	{
		if (RosterIndex(actor.Name) is var index and >= 0)
			return (Kind)index;
		if (!actor.HasTraitInfo<HealthInfo>() || actor.HasTraitInfo<HuskInfo>() || actor.HasTraitInfo<FallsToEarthInfo>())
			return null;
		if (actor.HasTraitInfo<BuildingInfo>())
			return actor.HasTraitInfo<AttackBaseInfo>() ? Kind.OtherDefence : Kind.OtherBuilding;
		if (actor.HasTraitInfo<AircraftInfo>())
			return Kind.Aircraft;
		if (actor.TraitInfoOrDefault<MobileInfo>() is not { } mobile)
			return null;
		if (mobile.LocomotorInfo.TerrainSpeeds.ContainsKey("Water"))
			return Kind.Ship;
		return actor.HasTraitInfo<WithInfantryBodyInfo>() ? Kind.OtherInfantry : Kind.OtherVehicle;
	}

	static readonly HashSet<string> Countries = ["england", "france", "germany", "russia", "ukraine"];
}
