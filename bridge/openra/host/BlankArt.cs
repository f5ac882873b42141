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

	public int BgraSheetSize => 16;
	public int IndexedSheetSize => 16;

	public IReadOnlyDictionary<string, ISpriteSequence> ParseSequences(ModData modData, string tileSet, SpriteCache cache, MiniYamlNode node)
	{
		var defaults = node.Value.NodeWithKeyOrDefault("Defaults");
		return node.Value.Nodes.Where(sequence => sequence != defaults)
			.ToDictionary(sequence => sequence.Key, ISpriteSequence (sequence) => new TimingSequence(node.Key, sequence, defaults));
	}
}

/// <summary>An animation without pictures. Game logic waits for some animations, and turns by their facings.</summary>
sealed class TimingSequence : ISpriteSequence
{
	/// <summary>Stands for `Length: *` where only the original game's art could resolve it.</summary>
	const int UnknownLength = 15;

	/// <summary>The GPS satellite rises on the 19th tick of the tech centre's doors, and never if they close sooner.</summary>
	const int SatelliteDoorsLength = 24;

	/// <summary>Frame counts of the build-ups that OpenRA itself ships, the yard's among them.</summary>
	static readonly Cache<string, int?> ShippedLengths = new(file =>
	{
		var path = Path.Combine(Platform.EngineDir, "mods", "ra", "bits", file);
		return file.EndsWith("make.shp", StringComparison.Ordinal) && File.Exists(path) ? BitConverter.ToUInt16(File.ReadAllBytes(path)) : null;
	});

	// Not empty, since effects are filed by the size of their picture.
	static readonly Sprite Blank = new(new Sheet(SheetType.Indexed, new Size(2, 2)), new Rectangle(0, 0, 2, 2), TextureChannel.Red);

	public TimingSequence(string image, MiniYamlNode node, MiniYamlNode defaults)
	{
		string Text(string key) => (node.Value.NodeWithKeyOrDefault(key) ?? defaults?.Value.NodeWithKeyOrDefault(key))?.Value.Value;
		T Field<T>(string key, T fallback) => Text(key) is { } text ? FieldLoader.GetValue<T>(key, text) : fallback;

		Name = node.Key;
		Tick = Field("Tick", 40);
		Facings = Math.Abs(Field("InterpolatedFacings", Field("Facings", 1)));
		if (Text("Length") != "*")
			Length = Field("Length", 1);
		else if ((image, Name) == ("atek", "active"))
			Length = SatelliteDoorsLength;
		else
			Length = Field<int[]>("Frames", null)?.Length ?? ShippedLengths[Text("Filename") ?? ""] ?? UnknownLength;
		if (Field("Reverses", false))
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
