using System.Net;
using OpenRA.Network;
using OpenRA.Server;

namespace OpenRALeague;

/// <summary>
/// OpenRA's own server, on one address. It reaches no other host: MasterServerPinger, which advertises and runs the LAN beacon,
/// is not among its traits; ports are forwarded only after Nat.Initialize, which nothing here calls; maps are not looked up;
/// GeoIP is off; and the overlay mod gives players' profiles an address that no request can be made to.
/// </summary>
sealed class LobbyServer : IDisposable
{
	readonly Server server;

	public LobbyServer(ModData mod, MapShelf shelf, Venue venue, Config config)
	{
		(LobbyAdmin.Shelf, LeagueRules.Config) = (shelf, config);
		var settings = new ServerSettings
		{
			Name = $"{venue.Name} of openra-league",
			Map = shelf.Given.Uid,
			Password = venue.Password,
			AdvertiseOnline = false,
			QueryMapRepository = false,
			EnableGeoIP = false,
			ShareAnonymizedIPs = false,
			FloodLimitJoinCooldown = 0,
		};

		// The other types of server put no delay on orders, or run the client's delayed actions on the server's thread.
		server = new Server([new IPEndPoint(IPAddress.Parse(venue.Address), venue.Port)], settings, mod, ServerType.Multiplayer);
		Target = server.GetEndpointForLocalConnection();
		Port = Target.GetConnectEndPoints().First().Port;
	}

	public ConnectionTarget Target { get; }
	public int Port { get; }

	public void Dispose() => server.Shutdown();
}

/// <summary>
/// Makes the first guest the admin, who chooses the map and the options. A server closes when its admin leaves,
/// so the role comes back to the agent, which is the first client, before that.
/// </summary>
public sealed class LobbyAdmin : ServerTrait, IInterpretCommand, IClientJoined, INotifySyncLobbyInfo, IStartGame
{
	internal static MapShelf Shelf { get; set; }

	Session.Client guest;

	// This runs before LobbyCommands changes the map, so that OpenRA knows the map by then.
	public bool InterpretCommand(Server server, Connection conn, Session.Client client, string cmd)
	{
		if (cmd.Split(' ') is ["map", var uid])
			Shelf.Find(uid);
		return false;
	}

	public void ClientJoined(Server server, Connection conn)
	{
		if (guest == null && server.LobbyInfo.NonBotClients.Count() > 1)
			Appoint(server, guest = server.GetClient(conn));
	}

	public void LobbyInfoSynced(Server server)
	{
		var lobby = server.LobbyInfo;
		if (lobby.Clients.Find(client => client.IsAdmin) is { } admin)
			guest = admin == lobby.NonBotClients.First() ? null : admin;
		else if (guest != null && lobby.NonBotClients.Any())
		{
			guest.IsAdmin = false;
			lobby.Clients.RemoveAll(client => client.IsBot);
			Appoint(server, lobby.NonBotClients.Take(2).Last());
			server.SyncLobbyClients();
		}
	}

	// The clients are not told of this change, so the guest's game goes on running any stock bot.
	public void GameStarted(Server server) => Appoint(server, server.LobbyInfo.NonBotClients.First());

	static void Appoint(Server server, Session.Client admin) => server.LobbyInfo.Clients.ForEach(client => client.IsAdmin = client == admin);
}
