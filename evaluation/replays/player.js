// The controls. Names only ever reach the page as text nodes.
const element = (id) => document.getElementById(id);
const last = replay.ticks.length - 1, LISTED_ACTIONS = 9;

function describeGame() {
  const winner = replay.seats.find((seat) => seat.outcome === "win");
  const ending = winner ? `${winner.name} won` : replay.seats[0].outcome;
  const sides = replay.seats.map((seat) => seat.faction + (seat.handicap ? ` (handicap ${seat.handicap}%)` : ""));
  const engine = replay.engine === "sim" ? "simulator" : "OpenRA";
  element("about").textContent = [
    engine, replay.map.name, sides.join(" against "), `seed ${replay.seed}`, `${ending} at ${clock(replay.ticks[last])}`,
  ].join(" · ");
  replay.seats.forEach((seat, index) => {
    element(`name${index}`).textContent = seat.name;
    element(`name${index}`).style.color = element(`actions${index}`).style.color = rgb(seat.colour);
    element("view").add(new Option(`As ${seat.name}`, index));
  });
  element("time").max = last;
}

function listActions(seat, index, list) {
  const items = [];
  for (let step = index; seat.actions && step >= 0 && items.length < LISTED_ACTIONS; step--) {
    if (replay.actions[seat.actions[step]] === "noop") continue;
    const item = document.createElement("li"), time = document.createElement("time");
    time.textContent = clock(replay.ticks[step]);
    item.append(time, replay.actions[seat.actions[step]].replaceAll("_", " "));
    items.push(item);
  }
  list.replaceChildren(...(seat.actions ? items : ["OpenRA's own bot"]));
}

function startPlayer(steps) {
  let position = 0, playing = false, shown = [], then = 0;

  function show(to = position) {
    position = Math.min(Math.max(to, 0), last);
    const index = Math.floor(position), view = element("view").value;
    shown = drawBattlefield(steps, position, view === "both" ? null : Number(view));
    for (const [name, lines] of Object.entries(curves)) drawCurve(element(name), lines, index);
    replay.seats.forEach((seat, number) => listActions(seat, index, element(`actions${number}`)));
    element("time").value = index;
    element("clock").textContent = `${clock(replay.ticks[index])} / ${clock(replay.ticks[last])}`;
  }

  function setPlaying(on) {
    playing = on;
    element("play").textContent = on ? "Pause" : "Play";
    if (on && position === last) show(0);
  }

  function advance(now) {
    if (playing) {
      const ticks = (Math.min(now - then, 250) / 1000) * replay.ticks_per_second * element("speed").value;
      show(position + ticks / (replay.ticks[1] || 1));
      if (position === last) setPlaying(false);
    }
    then = now;
    requestAnimationFrame(advance);
  }

  element("play").onclick = () => setPlaying(!playing);
  element("time").oninput = () => show(Number(element("time").value));
  element("view").onchange = window.onresize = () => show();
  for (const name of Object.keys(curves)) {
    element(name).onclick = (event) => show(Math.round((event.offsetX / event.target.clientWidth) * last));
  }
  element("map").onmousemove = ({ offsetX, offsetY, target }) => {
    const x = (offsetX / target.clientWidth) * columns, y = (offsetY / target.clientHeight) * rows;
    const actor = shown.findLast((each) => Math.hypot(each.x - x, each.y - y) < 0.4 + each.kind.size[0] / 2);
    element("pointed").textContent = actor ? `${actor.kind.name}, ${actor.health}%` : "";
  };
  document.onkeydown = (event) => {
    const jump = { ArrowLeft: -5, ArrowRight: 5 }[event.key];
    if (event.target !== document.body || !(jump || event.key === " ")) return;
    event.preventDefault();
    if (jump) show(Math.floor(position) + jump);
    else setPlaying(!playing);
  };
  show();
  requestAnimationFrame(advance);
  document.body.dataset.ready = "true";
}

describeGame();
unpackSteps().then(startPlayer);
