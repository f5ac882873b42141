// The URL, which names the moment, the part of the map in view, and each choice that is not the default.
const CHOICES = ["view", "speed", "filter"];
const ADDRESS_MS = 350; // browsers limit how often a page may change its URL

function addressOf(tick) {
  const round = (value) => Number(value.toFixed(2)), parts = { t: round(tick / replay.ticks_per_second) };
  for (const name of CHOICES) if (!element(name).selectedOptions[0].defaultSelected) parts[name] = element(name).value;
  if (camera.zoom > 1) Object.assign(parts, { zoom: round(camera.zoom), x: round(camera.x), y: round(camera.y) });
  return `#${new URLSearchParams(parts)}`;
}

// Sets the choices and the camera as `url` has them, and returns its tick.
function followAddress(url) {
  const parts = new URLSearchParams(new URL(url).hash.slice(1)), number = (name) => Number(parts.get(name) ?? NaN);
  for (const name of CHOICES) {
    const options = [...element(name).options];
    (options.find((each) => each.value === parts.get(name)) ?? options.find((each) => each.defaultSelected)).selected = true;
  }
  const [x, y] = [["x", columns], ["y", rows]].map(([name, side]) => (Number.isFinite(number(name)) ? number(name) : side / 2));
  camera.look(x, y, number("zoom") || 1);
  const seconds = (parts.get("t") ?? "").split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
  return Math.round(seconds * replay.ticks_per_second) || 0;
}

// The URL to start from: after a reload, Back or Forward, that of the moment at which the page was left.
function firstAddress() {
  const returned = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  try {
    return (returned && sessionStorage.getItem(location.pathname)) || location.href;
  } catch {
    return location.href; // the browser is set to store nothing
  }
}

// Returns the function that keeps the URL up with a tick. The URL is replaced and not pushed, so that Back leaves the page.
function startAddress() {
  const link = element("link");
  let waiting = 0;
  function write() {
    clearTimeout(waiting);
    waiting = 0;
    history.replaceState(null, "", link.hash);
  }
  // The URL lags a little behind playback, so the tab also keeps the exact moment at which it left.
  addEventListener("pagehide", () => sessionStorage.setItem(location.pathname, link.href));
  link.onclick = async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    write();
    const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
    element("copied").textContent = copied ? "Copied." : "It is in the address bar.";
    setTimeout(() => (element("copied").textContent = ""), 3000);
  };
  return (tick) => {
    link.href = addressOf(tick);
    waiting ||= setTimeout(write, ADDRESS_MS);
  };
}
