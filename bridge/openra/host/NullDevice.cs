using System.Reflection;

namespace OpenRALeague;

/// <summary>Stands in for the window, GPU, fonts and sound card: every call does nothing.</summary>
public class NullDevice : DispatchProxy
{
	public static T Of<T>() => Create<T, NullDevice>();

	protected override object Invoke(MethodInfo method, object[] args)
	{
		var type = method.ReturnType;
		if (type.IsInterface)
			return Create(type, typeof(NullDevice));
		if (method.Name == nameof(IGraphicsContext.CreateVertices))
			return Array.CreateInstance(type.GetElementType(), (int)args[0]);

		// Sizes and scales end up as divisors.
		if (type == typeof(Size))
			return new Size(1024, 768);
		if (type == typeof(float))
			return 1f;
		return type.IsValueType && type != typeof(void) ? Activator.CreateInstance(type) : null;
	}
}
