using System.Reflection;

namespace OpenRALeague;

/// <summary>The roster's traits and weapons with inheritance and defaults resolved, each field as OpenRA's YAML would give it.</summary>
static class RulesExport
{
	public static object Of(World world)
	{
		var rules = world.Map.Rules;
		var actors = Layout.RosterNames.Where(name => rules.Actors.ContainsKey(name)).Concat(["player", "world", "mine", "gmine"]).Select(name => rules.Actors[name]).ToList();
		var weapons = actors.SelectMany(actor => actor.TraitInfos<TraitInfo>())
			.SelectMany(trait => new[] { (trait as ArmamentInfo)?.Weapon, (trait as FireWarheadsOnDeathInfo)?.Weapon })
			.OfType<string>().Distinct();

		return new
		{
			Actors = actors.ToDictionary(actor => actor.Name, actor => actor.TraitInfos<TraitInfo>().Select(Fields)),
			Weapons = weapons.ToDictionary(name => name, name => Fields(rules.Weapons[name.ToLowerInvariant()])),
		};
	}

	static Dictionary<string, object> Fields(object info)
	{
		var fields = new Dictionary<string, object> { ["type"] = info.GetType().Name.Replace("Info", "") };
		foreach (var field in info.GetType().GetFields(BindingFlags.Instance | BindingFlags.Public))
			fields[field.Name] = Value(field.GetValue(info));
		return fields;
	}

	static object Value(object value) => value switch
	{
		null or string or bool or int => value,
		WDist distance => distance.Length,
		WAngle angle => angle.Angle,
		OpenRA.Support.VariableExpression condition => condition.Expression,
		IWarhead or OpenRA.GameRules.IProjectileInfo or LocomotorInfo.TerrainInfo or OpenRA.Mods.Common.HitShapes.IHitShape => Fields(value),
		System.Collections.IDictionary table => table.Keys.Cast<object>().ToDictionary(key => key.ToString(), key => Value(table[key])),
		System.Collections.IEnumerable items => items.Cast<object>().Select(Value).ToList(),
		_ => Convert.ToString(value, System.Globalization.CultureInfo.InvariantCulture),
	};
}
