using System.Runtime.CompilerServices;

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

		// Bodies, which stay wherever a trait that stays needs them
		"RenderSprites", "RenderSpritesEditorOnly", "WithSpriteBody", "WithFacingSpriteBody",

		// Overlays and decorations
		"WithBuildingBib", "WithIdleOverlay", "WithMuzzleOverlay", "WithDamageOverlay", "WithProductionDoorOverlay",
		"WithShadow", "WithColoredOverlay", "Contrail", "LeavesTrails", "WithHarvestAnimation",
		"SelectionDecorations", "WithDecoration", "WithAmmoPipsDecoration", "WithCargoPipsDecoration",
		"WithBuildingRepairDecoration", "WithResourceStoragePipsDecoration", "WithStoresResourcesPipsDecoration",
		"WithSpriteControlGroupDecoration", "ProductionBar", "SupportPowerChargeBar", "TimedConditionBar",
		"CapturableProgressBar", "CapturableProgressBlink", "DrawLineToTarget", "CombatDebugOverlay", "RenderDebugState",
		"RenderRangeCircle", "RenderDetectionCircle", "RenderShroudCircle", "RenderJammerCircle", "WithRangeCircle",
		"AppearsOnRadar",

		// Sounds
		"ActorLostNotification", "AnnounceOnKill", "DeathSounds", "SoundOnDamageTransition", "VoiceAnnouncement",
	];

	static readonly ConditionalWeakTable<ActorInfo, ActorInfo> Done = [];

	public static bool IsNamed(string trait) => Names.Contains(trait);

	public static void Drop(ActorInfo actor)
	{
		if (!Dropped || !Done.TryAdd(actor, actor))
			return;

		// Prerequisites are created first, so one pass from the end finds all that are still needed.
		var needed = new HashSet<Type>();
		var kept = new List<TraitInfo>();
		foreach (var trait in actor.TraitsInConstructOrder().Reverse())
		{
			var type = trait.GetType();
			if (IsNamed(type.Name[..^"Info".Length]) && !needed.Any(type.IsAssignableTo))
				continue;

			needed.UnionWith(ActorInfo.PrerequisitesOf(trait));
			kept.Insert(0, trait is TerrainRendererInfo ? new NoTerrainRendererInfo() : trait);
		}

		Internals.TraitsToCreate(actor) = [.. kept];
	}

	/// <summary>Bridges look a terrain renderer up when they are created, and use it only to draw.</summary>
	sealed class NoTerrainRendererInfo : TraitInfo
	{
		public override object Create(ActorInitializer init) => NullDevice.Of<ITiledTerrainRenderer>();
	}
}
