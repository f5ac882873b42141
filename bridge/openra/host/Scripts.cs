using OpenRA.Mods.Common.Scripting;
using OpenRA.Mods.Common.Widgets;
using OpenRA.Widgets;

namespace OpenRALeague;

/// <summary>Supports a map's Lua scripts, which OpenRA itself runs.</summary>
static class Scripts
{
	/// <summary>The world traits that only draw or play music, but that scripts read and change.</summary>
	public static readonly Type[] Traits = [typeof(MusicPlaylistInfo), typeof(TintPostProcessEffectInfo)];

	/// <summary>Adds the one label of the in-game interface that scripts write to. The host loads no other widget.</summary>
	public static void AddMissionLabel(ModData mod)
	{
		var root = new ContainerWidget { Id = "INGAME_ROOT" };
		root.AddChild(new LabelWidget(mod) { Id = "MISSION_TEXT" });
		Ui.ResetAll();
		Ui.Root.AddChild(root);
	}

	/// <summary>Says why a game ended with no winner. OpenRA ends it so when the map's script has an error.</summary>
	public static string Failure(World world) =>
		world.WorldActor.TraitsImplementing<LuaScript>().FirstOrDefault(script => script.FatalErrorOccurred) is { } failed
			? $"the map's script failed at tick {world.WorldTick - Seat.SetupTicks}: {WithoutStackTrace(failed.Context.ErrorMessage ?? "it called FatalError")}"
			: "the map ended the game with no winner";

	static string WithoutStackTrace(string message) =>
		string.Join(' ', message.Split('\n', StringSplitOptions.TrimEntries).TakeWhile(line => !line.StartsWith("at ", StringComparison.Ordinal)));
}
