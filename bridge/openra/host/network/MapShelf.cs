namespace OpenRALeague;

/// <summary>The maps on this machine, by the id under which a lobby names them. None is ever downloaded.</summary>
sealed class MapShelf(MapLibrary library, string[] folders, string given)
{
	readonly Dictionary<string, string> files = [];
	readonly HashSet<string> indexed = [];

	public MapPreview Given => library.Open(given);

	/// <summary>Makes the map known to OpenRA. Returns null if it is not here, or does not open.</summary>
	public MapPreview Find(string uid)
	{
		try
		{
			return FileOf(uid) is { } file ? library.Open(file) : null;
		}
		catch (Exception)
		{
			// OpenRA throws many types of exception for a broken map.
			return null;
		}
	}

	/// <summary>Returns a map's file, or null. The folders are searched again for an unknown map, as the user may just have installed it.</summary>
	public string FileOf(string uid)
	{
		lock (files)
		{
			var all = folders.Where(Directory.Exists).SelectMany(Directory.GetFileSystemEntries).Prepend(given);
			foreach (var file in all.TakeWhile(_ => !files.ContainsKey(uid)).Where(file => file != null && !indexed.Contains(file)))
				if (library.UidOf(file) is { } found && indexed.Add(file))
					files.TryAdd(found, file);
			return files.GetValueOrDefault(uid);
		}
	}
}
