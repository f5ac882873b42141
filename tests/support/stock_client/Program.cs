using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Loader;

/// <summary>
/// Stands in for a person's OpenRA: the stock mod with every trait and its in-game interface, the real loaders, connection,
/// replay code and logic loop. Only the window, the sound card and the menus are missing. It shares no code with the host.
/// Arguments: the binaries, the engine folder, the user's folder, a mode, and the mode's own.
/// </summary>
static class Program
{
	static void Main(string[] arguments)
	{
		AppContext.SetData("APP_CONTEXT_BASE_DIRECTORY", arguments[0]);
		AssemblyLoadContext.Default.Resolving += (context, name) =>
			AppDomain.CurrentDomain.GetAssemblies().FirstOrDefault(loaded => loaded.GetName().Name == name.Name)
			?? (Path.Combine(arguments[0], name.Name + ".dll") is var path && File.Exists(path) ? context.LoadFromAssemblyPath(path) : null);
		Run(arguments[1], arguments[2], arguments[3], arguments[4..]);
		Environment.Exit(0);
	}

	static void Run(string engine, string user, string mode, string[] rest)
	{
		Client.LoadMod(engine, user);
		if (mode == "needs")
		{
			Client.Report(Needs.List());
			return;
		}

		Client.LoadContent();
		if (mode == "replay")
			rest.ToList().ForEach(Viewer.Watch);
		else
			new Person(int.Parse(rest[0]), rest[1], hurry: bool.Parse(rest[2])).Play();
	}
}

/// <summary>Any device: it does nothing, and has a size.</summary>
public class Absent : DispatchProxy
{
	protected override object Invoke(MethodInfo method, object[] args) => method.ReturnType switch
	{
		{ IsInterface: true } type => Create(type, typeof(Absent)),
		{ IsArray: true } type when args is [int length] => Array.CreateInstance(type.GetElementType(), length),
		{ Name: "Size" } => new OpenRA.Primitives.Size(1280, 720),
		{ Name: "Single" } => 1f,
		{ IsValueType: true, Name: not "Void" } type => Activator.CreateInstance(type),
		_ => null,
	};
}
