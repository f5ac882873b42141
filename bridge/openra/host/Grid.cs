namespace OpenRALeague;

/// <summary>Converts between OpenRA's coordinates and ours, which start at the corner of the playable area.</summary>
sealed class Grid(Map map)
{
	const float UnitsPerCell = 1024;

	readonly CVec origin = new(map.Bounds.Left, map.Bounds.Top);

	public int Width { get; } = map.Bounds.Width;
	public int Height { get; } = map.Bounds.Height;

	public bool Contains(int x, int y) => (uint)x < Width && (uint)y < Height;
	public CPos Cell(int x, int y) => new CPos(x, y) + origin;
	public (int X, int Y) Of(CPos cell) => (cell.X - origin.X, cell.Y - origin.Y);

	/// <summary>Aircraft fly in from beyond the edge; they are reported on it.</summary>
	public (float X, float Y) Of(WPos position) =>
		(Math.Clamp(position.X / UnitsPerCell - origin.X, 0, Width - 0.01f), Math.Clamp(position.Y / UnitsPerCell - origin.Y, 0, Height - 0.01f));
}
