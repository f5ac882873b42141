using System.Runtime.CompilerServices;
using OpenRA.Mods.Common.Scripting;
using OpenRA.Mods.Common.Traits.Render;

namespace OpenRALeague;

/// <summary>Keeps actors from being given the traits that only draw, speak or serve the user interface.</summary>
static class DrawOnly
{
	public static bool Dropped { get; set; }

	// Animations that game logic waits for, or that draw from the shared random stream, are not here: build-up,
	// docking, infantry bodies and deaths. Nor is WithSpriteTurret, which sets the steps in which a turret aims.
	static readonly HashSet<string> Names =
	[
		// The world
		"ShroudRenderer", "ResourceRenderer", "WithResourceAnimation",
		"WeatherOverlay", "TerrainGeometryOverlay", "CustomTerrainDebugOverlay", "PathFinderOverlay",
		"HierarchicalPathFinderOverlay", "CellTriggerOverlay", "MenuPostProcessEffect", "TintPostProcessEffect",
		"RotationPaletteEffect", "LightPaletteRotator", "MusicPlaylist", "StartGameNotification",
		"PaletteFromRGBA", "ColorPickerPalette", "ShroudPalette", "PlayerColorPalette", "IndexedPalette",

		// Players
		"PlayerRadarTerrain", "EnemyWatcher", "BaseAttackNotifier", "ResourceStorageWarning", "GameSaveViewportManager",

		// Bodies, which are kept if another trait requires them
		"RenderSprites", "RenderSpritesEditorOnly", "WithSpriteBody", "WithFacingSpriteBody", "WithWallSpriteBody",

		// Overlays and decorations
		"WithBuildingBib", "WithIdleOverlay", "WithMuzzleOverlay", "WithDamageOverlay", "WithProductionDoorOverlay",
		"WithShadow", "WithColoredOverlay", "Contrail", "LeavesTrails", "WithHarvestAnimation",
		"SelectionDecorations", "WithDecoration", "WithAmmoPipsDecoration", "WithCargoPipsDecoration",
		"WithBuildingRepairDecoration", "WithResourceStoragePipsDecoration", "WithStoresResourcesPipsDecoration",
		"WithSpriteControlGroupDecoration", "ProductionBar", "SupportPowerChargeBar", "TimedConditionBar",
		"CapturableProgressBar", "CapturableProgressBlink", "DrawLineToTarget", "CombatDebugOverlay", "RenderDebugState",
		"RenderRangeCircle", "RenderDetectionCircle", "RenderShroudCircle", "RenderJammerCircle", "WithRangeCircle",
		"AppearsOnRadar", "GpsDot", "WithParachute",

		// Sounds
		"ActorLostNotification", "AnnounceOnKill", "DeathSounds", "SoundOnDamageTransition", "VoiceAnnouncement",
	];

	static readonly HashSet<string> Awaited =
		["WithMakeAnimation", "WithDockingAnimation", "WithInfantryBody", "WithDisguisingInfantryBody", "MadTank"];

	static readonly ConditionalWeakTable<ActorInfo, ActorInfo> Done = [];

	public static bool IsNamed(string trait) => Names.Contains(trait);

	public static void Drop(ActorInfo actor)
	{
		if (!Dropped || !Done.TryAdd(actor, actor))
			return;

		// Prerequisites are created first, so one pass from the end finds all that are still needed.
		HashSet<Type> needed = actor.HasTraitInfo<LuaScriptInfo>() ? [.. Scripts.Traits] : [];
		var kept = new List<TraitInfo>();
		foreach (var trait in actor.TraitsInConstructOrder().Reverse())
		{
			if (IsNamed(NameOf(trait)) && !needed.Any(trait.GetType().IsAssignableTo))
				continue;

			needed.UnionWith(ActorInfo.PrerequisitesOf(trait));
			kept.Insert(0, trait is TerrainRendererInfo ? new NoTerrainRendererInfo() : trait);
		}

		Internals.TraitsToCreate(actor) = [.. kept];
	}

	/// <summary>
	/// Stops ticking the traits that must exist, but whose ticks only affect the picture. They are Health, which animates its bar;
	/// RenderSprites, unless the game waits for one of the actor's animations; and all traits of the spectators' player.
	/// </summary>
	public static void SkipTicks(World world)
	{
		if (!Dropped)
			return;

		var (actors, traits) = Internals.TickList(world);
		void Skip(Actor actor, Func<ITick, bool> forShow)
		{
			// The list is in order of creation, so a new actor's traits are at its end.
			for (var i = actors.Count - 1; i >= 0 && actors[i].ActorID >= actor.ActorID; i--)
				if (actors[i] == actor && forShow(traits[i]))
				{
					actors.RemoveAt(i);
					traits.RemoveAt(i);
				}
		}

		foreach (var observer in world.Players.Where(player => player.Spectating))
			Skip(observer.PlayerActor, _ => true);
		world.ActorAdded += actor => Skip(actor, trait => trait is Health || (trait is RenderSprites && !IsAwaited(actor.Info)));
	}

	static bool IsAwaited(ActorInfo actor) => actor.TraitInfos<TraitInfo>().Any(trait => Awaited.Contains(NameOf(trait)));

	static string NameOf(TraitInfo trait) => trait.GetType().Name[..^"Info".Length];

	/// <summary>Bridges look a terrain renderer up when they are created, and use it only to draw.</summary>
	sealed class NoTerrainRendererInfo : TraitInfo
	{
		public override object Create(ActorInitializer init) => NullDevice.Of<ITiledTerrainRenderer>();
	}
}
