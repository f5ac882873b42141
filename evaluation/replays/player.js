// The controls, the keys, and the URL that links to a moment of the game.
const PAN_PIXELS = 20, ZOOM_STEP = 1.5;

function describeGame() {
  const winner = replay.seats.find((seat) => seat.outcome === "win"), end = clock(replay.ticks[last]);
  const undecided = { draw: "Both fell", timeout: "Time ran out", failed: "The game broke off" };
  const ending = winner ? `${winner.name} won` : undecided[replay.seats[0].outcome];
  const sides = replay.seats.map((seat) => capital(seat.faction) + (seat.handicap ? ` (handicap ${seat.handicap}%)` : ""));
  const unheard = replay.seats.filter((seat) => !seat.actions).map((seat) => `${seat.name}'s decisions are not recorded`);
  element("about").textContent = [
    `${ending} at ${end}`, sides.join(" against "), replay.map.name, replay.engine === "sim" ? "simulator" : "OpenRA",
    `seed ${replay.seed}`, ...new Set(unheard),
  ].join(" · ");
  replay.seats.forEach((seat, index) => {
    element(`name${index}`).textContent = seat.name;
    element("view").add(new Option(`As ${seat.name}`, index));
  });
  element("time").max = last;
}

function startPlayer(steps) {
  let tick = 0, playing = false, then = 0, frame = 0, settling = 0;
  const kinds = kindsIn(steps), showForces = startForces(kinds);
  const showTimeline = startTimeline(show, visit), showCurves = startCurves(show);

  function show(to = tick) {
    tick = clamp(to, 0, replay.ticks[last]);
    const view = element("view").value === "both" ? null : Number(element("view").value);
    const { drawn, known } = drawBattlefield(steps, tick, view);
    namePointed(drawn);
    showForces(known, view);
    showCurves(tick);
    showTimeline(tick);
    element("time").value = stepAt(tick);
    element("time").setAttribute("aria-valuetext", clock(tick));
    setText(element("clock"), `${clock(tick)} / ${clock(replay.ticks[last])}`);
    element("link").href = address();
    // The URL is replaced and not pushed, so that Back leaves the page. Browsers limit how often it may change.
    clearTimeout(settling);
    settling = setTimeout(() => history.replaceState(null, "", address()), 300);
  }

  function visit(happening) {
    if (!happening) return;
    if (happening.place && camera.zoom > 1) camera.look(...happening.place);
    show(happening.tick);
  }

  function address() {
    const round = (value) => Number(value.toFixed(2)), parts = { t: round(tick / replay.ticks_per_second) };
    if (element("view").value !== "both") parts.view = element("view").value;
    if (camera.zoom > 1) Object.assign(parts, { zoom: round(camera.zoom), x: round(camera.x), y: round(camera.y) });
    return `#${new URLSearchParams(parts)}`;
  }

  function followAddress() {
    const parts = new URLSearchParams(location.hash.slice(1)), number = (name) => Number(parts.get(name) ?? NaN);
    const seconds = (parts.get("t") ?? "").split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
    element("view").value = ["0", "1"].includes(parts.get("view")) ? parts.get("view") : "both";
    const [x, y] = [["x", columns], ["y", rows]].map(([name, side]) => (Number.isFinite(number(name)) ? number(name) : side / 2));
    camera.look(x, y, number("zoom") || 1);
    show(Math.round(seconds * replay.ticks_per_second) || 0);
  }

  function setPlaying(on) {
    playing = on;
    element("play").textContent = on ? "Pause" : "Play";
    cancelAnimationFrame(frame);
    if (!on) return;
    if (tick === replay.ticks[last]) show(0);
    then = performance.now();
    frame = requestAnimationFrame(advance);
  }

  function advance(now) {
    show(tick + (clamp(now - then, 0, 250) / 1000) * replay.ticks_per_second * element("speed").value);
    then = now;
    if (tick === replay.ticks[last]) setPlaying(false);
    else frame = requestAnimationFrame(advance);
  }

  const jump = (sign) => (event) => show(tick + sign * (event.shiftKey ? 30 : 5) * replay.ticks_per_second);
  const zoom = (factor) => () => show(camera.zoomBy(factor));
  const pan = (right, down) => (event) => {
    const pixels = PAN_PIXELS * (event.shiftKey ? 5 : 1);
    camera.pointer = null;
    show(camera.pan(right * pixels, down * pixels));
  };
  const shortcuts = {
    " ": () => setPlaying(!playing),
    arrowleft: jump(-1),
    arrowright: jump(1),
    ",": () => show(replay.ticks.findLast((each) => each < tick)),
    ".": () => show(replay.ticks.find((each) => each > tick)),
    p: () => visit(battles.findLast((each) => each.tick < tick)),
    n: () => visit(battles.find((each) => each.tick > tick)),
    v: () => {
      element("view").selectedIndex = (element("view").selectedIndex + 1) % element("view").length;
      show();
    },
    "+": zoom(ZOOM_STEP),
    "=": zoom(ZOOM_STEP),
    "-": zoom(1 / ZOOM_STEP),
    0: zoom(0),
    w: pan(0, -1),
    a: pan(-1, 0),
    s: pan(0, 1),
    d: pan(1, 0),
  };

  // Space presses a button that was reached by Tab, as it does everywhere. After a click, it plays and pauses.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false), true);
  document.onkeydown = document.onkeyup = (event) => {
    const action = shortcuts[event.key.toLowerCase()];
    tabbed ||= event.key === "Tab";
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === " " && tabbed && event.target.matches("summary, button:not(#events *)")) return;
    event.preventDefault();
    if (event.type === "keydown") action(event);
  };

  for (const button of document.querySelectorAll("[data-key]")) button.onclick = shortcuts[button.dataset.key];
  element("time").oninput = () => show(replay.ticks[element("time").value]);
  element("link").onclick = async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState(null, "", address());
    const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
    element("copied").textContent = copied ? "Copied." : "It is in the address bar.";
    setTimeout(() => (element("copied").textContent = ""), 3000);
  };
  element("view").onchange = window.onresize = viewport.onfocus = viewport.onblur = () => show();
  window.onhashchange = followAddress;
  followPointers(show);
  drawKey(kinds);
  followAddress();
  document.body.dataset.ready = "true";
}

describeGame();
unpackSteps().then(startPlayer, () => (element("pointed").textContent = "This replay is damaged."));
