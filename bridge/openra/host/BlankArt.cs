using OpenRA.Graphics;

namespace OpenRALeague;

/// <summary>Reads any file as a sheet of empty tiles.</summary>
public sealed class BlankSpriteLoader : ISpriteLoader, ISpriteFrame
{
	const int MostTilesInATemplate = 256;

	public SpriteFrameType Type => SpriteFrameType.Indexed8;
	public Size Size => new(1, 1);
	public Size FrameSize => Size;
	public float2 Offset => float2.Zero;
	public byte[] Data { get; } = new byte[1];
	public bool DisableExportPadding => false;

	public bool TryParseSprite(Stream s, string filename, out ISpriteFrame[] frames, out TypeDictionary metadata)
	{
		frames = Enumerable.Repeat<ISpriteFrame>(this, MostTilesInATemplate).ToArray();
		metadata = null;
		return true;
	}
}

public sealed class TimingSequenceLoader : ISpriteSequenceLoader
{
	// OpenRA looks for a constructor of this signature.
	public TimingSequenceLoader(ModData modData) { }

	/// <summary>The frame counts from Art.Frames. A map's own picture files take precedence.</summary>
	public static Dictionary<string, int> Frames { get; set; }

	public int BgraSheetSize => 16;
	public int IndexedSheetSize => 16;

	public IReadOnlyDictionary<string, ISpriteSequence> ParseSequences(ModData modData, string tileSet, SpriteCache cache, MiniYamlNode node)
	{
		var defaults = node.Value.NodeWithKeyOrDefault("Defaults");
		var map = Internals.Files(cache) as Map;
		int? FramesOf(string file) => map?.Package.Contains(file) == true ? Art.Count(map, file) : Frames.TryGetValue(file, out var count) ? count : null;

		return node.Value.Nodes.Where(sequence => sequence != defaults).ToDictionary(
			sequence => sequence.Key,
			ISpriteSequence (sequence) => new TimingSequence(node.Key, new SequenceYaml(sequence, defaults), tileSet, FramesOf));
	}
}

/// <summary>An animation without pictures. Game logic waits for some animations, and turns by their facings.</summary>
sealed class TimingSequence : ISpriteSequence
{
	/// <summary>The length assumed for `Length: *` when the original game's art is not installed.</summary>
	const int UnknownLength = 15;

	/// <summary>The GPS satellite rises on the 19th tick of the tech centre's doors, and never if they close sooner.</summary>
	const int SatelliteDoorsLength = 24;

	/// <summary>Frame counts of the build-ups that OpenRA itself ships, the yard's among them.</summary>
	static readonly Cache<string, int?> ShippedLengths = new(file =>
		file.Contains("make.", StringComparison.Ordinal)
		&& Directory.GetFiles(Path.Combine(Platform.EngineDir, "mods", "ra", "bits"), file, SearchOption.AllDirectories) is [var path, ..]
			? BitConverter.ToUInt16(File.ReadAllBytes(path))
			: null);

	// The sprite must have a size, because OpenRA indexes effects by their screen bounds.
	static readonly Sprite Blank = new(new Sheet(SheetType.Indexed, new Size(2, 2)), new Rectangle(0, 0, 2, 2), TextureChannel.Red);

	public TimingSequence(string image, SequenceYaml yaml, string tileSet, Func<string, int?> framesOf)
	{
		Name = yaml.Name;
		Tick = yaml.Field("Tick", 40);
		Facings = Math.Abs(yaml.Field("InterpolatedFacings", yaml.Field("Facings", 1)));
		if (!yaml.OpenEnded)
			Length = yaml.Field("Length", 1);
		else if (yaml.Field<int[]>("Frames", null) is { } chosen)
			Length = chosen.Length;
		else if (yaml.File(tileSet) is { } file && framesOf(file) is { } frames)
			Length = Math.Max(frames - yaml.Field("Start", 0), 1);
		else
			Length = (image, Name) == ("atek", "active") ? SatelliteDoorsLength : ShippedLengths[Path.GetFileName(yaml.File(tileSet) ?? "")] ?? UnknownLength;
		if (yaml.Field("Reverses", false))
			Length = 2 * Length - 2;
	}

	public string Name { get; }
	public int Length { get; }
	public int Facings { get; }
	public int Tick { get; }
	public int ZOffset => 0;
	public int ShadowZOffset => 0;
	public Rectangle Bounds => Blank.Bounds;
	public bool IgnoreWorldTint => false;
	public float Scale => 1;

	public void ResolveSprites(SpriteCache cache) { }
	public Sprite GetSprite(int frame) => Blank;
	public Sprite GetSprite(int frame, WAngle facing) => Blank;
	public (Sprite Sprite, WAngle Rotation) GetSpriteWithRotation(int frame, WAngle facing) => (Blank, WAngle.Zero);
	public Sprite GetShadow(int frame, WAngle facing) => null;
	public float GetAlpha(int frame) => 1;
}
