// The controls and the keys.
const PAN_PIXELS = 20, ZOOM_STEP = 1.5;
const AGAIN_MS = 3000; // P pressed again this soon goes on from the battle that it last led to, however far play has run

function describeGame() {
  const sides = replay.seats.map((seat) => capital(seat.faction) + (seat.handicap ? ` (handicap ${seat.handicap}%)` : ""));
  const unheard = names.filter((_, seat) => !replay.seats[seat].actions).map((name) => `${name}'s decisions are not recorded`);
  element("about").append([
    ` at ${clock(replay.ticks[last])}`, sides.join(" against "), replay.map.name, replay.engine === "sim" ? "simulator" : "OpenRA",
    `seed ${replay.seed}`, ...unheard,
  ].join(" · "));
  replay.seats.forEach((seat, index) => {
    if (seat.outcome === "win") element("ending").className = `seat${index}`;
    element("view").add(new Option(`As ${names[index]}`, index));
  });
  element("time").max = last;
}

function startPlayer(steps) {
  document.body.dataset.ready = "true";
  let tick = 0, playing = false, then = 0, frame = 0, visited = null;
  const kinds = kindsIn(steps), showForces = startForces(kinds), showAddress = startAddress();
  const showTimeline = startTimeline(visit, () => setPlaying(false)), showCurves = startCurves(seek);

  function show(to = tick) {
    tick = clamp(to, 0, replay.ticks[last]);
    const view = element("view").value === "both" ? null : Number(element("view").value);
    const { drawn, known } = drawBattlefield(steps, tick, view);
    namePointed(drawn);
    showForces(known, view);
    showStances(tick, view);
    showCurves(tick);
    showTimeline(tick);
    element("time").value = stepAt(tick);
    element("time").setAttribute("aria-valuetext", clock(tick));
    setText(element("clock"), `${clock(tick)} / ${clock(replay.ticks[last])}`);
    element("previous").disabled = !battles.some((each) => each.tick < tick);
    element("next").disabled = !battles.some((each) => each.tick > tick);
    showAddress(tick);
  }

  function seek(to) {
    visited = null;
    show(to);
  }

  function visit(happening) {
    if (!happening) return;
    if (happening.place && camera.zoom > 1) camera.look(...happening.place);
    seek(happening.tick);
  }

  // Playback runs past a battle's start at once, so it counts back from the start of the battle that is on show.
  function previousBattle() {
    const shown = playing && (performance.now() - visited?.at < AGAIN_MS ? visited.battle : battleAt(tick));
    return battles.findLast((each) => each.tick < (shown || { tick }).tick) ?? shown;
  }

  function visitBattle(battle) {
    visit(battle);
    if (battle) visited = { battle, at: performance.now() };
  }

  function stepTo(to) {
    setPlaying(false);
    seek(to);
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

  const jump = (sign) => (event) => seek(tick + sign * (event.shiftKey ? 30 : 5) * replay.ticks_per_second);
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
    ",": () => stepTo(replay.ticks.findLast((each) => each < tick)),
    ".": () => stepTo(replay.ticks.find((each) => each > tick)),
    p: () => visitBattle(previousBattle()),
    n: () => visitBattle(battles.find((each) => each.tick > tick)),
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
  element("time").oninput = () => seek(replay.ticks[element("time").value]);
  for (const name of CHOICES) element(name).onchange = () => show();
  window.onresize = viewport.onfocus = viewport.onblur = () => show();
  window.onhashchange = (event) => seek(followAddress(event.newURL));
  window.onpagehide = () => setPlaying(false); // a browser may keep the page, and show it again after Back
  followPointers(show);
  drawKey(kinds);
  show(followAddress(firstAddress()));
}

describeGame();
document.body.dataset.started = "true";
unpackSteps().then(startPlayer).catch((error) => {
  delete document.body.dataset.ready;
  delete document.body.dataset.started;
  element("trouble").hidden = false;
  console.error(error);
});
