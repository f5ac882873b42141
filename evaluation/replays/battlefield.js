// Drawing the map, the ore, the actors and one side's fog, and the key to them. Coordinates are cells.
const field = viewport.getContext("2d"), fog = make("canvas").getContext("2d");
const ground = make("canvas", { width: columns, height: rows }).getContext("2d");
const FOG = "rgba(0, 0, 0, 0.45)", SHROUD = "rgba(0, 0, 0, 0.65)", BATTLE_RADIUS = 7;

const oreCells = new Map(); // by block: the cells that held ore at the start
replay.map.terrain.forEach((row, y) => [...row].forEach((terrain, x) => {
  ground.fillStyle = rgb(replay.colours.terrain[terrain]);
  ground.fillRect(x, y, 1, 1);
  const ore = Number(replay.map.ore[y][x]);
  const block = Math.floor(y / replay.block) * replay.blocks + Math.floor(x / replay.block);
  if (ore) oreCells.set(block, [...(oreCells.get(block) ?? []), [x, y, replay.colours.ore[ore - 1]]]);
}));

// Clears a layer, at the viewport's size, and points it where the camera looks.
function aim(pen) {
  const [width, height] = camera.middle.map((half) => Math.round(2 * half * devicePixelRatio) || 1);
  if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
  const scale = camera.scale * devicePixelRatio;
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.setTransform(scale, 0, 0, scale, width / 2 - camera.x * scale, height / 2 - camera.y * scale);
  pen.imageSmoothingEnabled = false;
}

// Ore is recorded by block, so a block's cells fade together.
let peaks;
function drawOre(steps, index, view) {
  peaks ??= orePeaks(steps);
  for (const [block, cells] of oreCells) {
    const left = oreLeft(steps[index], peaks[index], block, view);
    for (const [x, y, colour] of cells) {
      field.fillStyle = rgb(colour, 0.8 * left);
      field.fillRect(x + 0.12, y + 0.12, 0.76, 0.76);
    }
  }
}

function drawFog(frame, own) {
  aim(fog);
  fog.globalCompositeOperation = "source-over";
  fog.fillStyle = FOG;
  fog.fillRect(0, 0, columns, rows);
  fog.fillStyle = SHROUD;
  fog.beginPath();
  frame.explored.forEach((seen, block) => {
    const x = (block % replay.blocks) * replay.block, y = Math.floor(block / replay.blocks) * replay.block;
    if (!seen && x < columns && y < rows) fog.rect(x, y, Math.min(replay.block, columns - x), Math.min(replay.block, rows - y));
  });
  fog.fill();
  fog.globalCompositeOperation = "destination-out";
  fog.fillStyle = "black";
  for (const actor of own) {
    fog.beginPath();
    fog.arc(actor.x, actor.y, actor.kind.sight, 0, 2 * Math.PI);
    fog.fill();
  }
  field.save();
  field.resetTransform();
  field.drawImage(fog.canvas, 0, 0);
  field.restore();
}

function drawRing(pen, x, y, radius, width, dashes = []) {
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: width });
  pen.setLineDash(dashes);
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.stroke();
  pen.setLineDash([]);
}

// Returns the actors that it drew, and all that the view knows of.
function drawBattlefield(steps, tick, view) {
  const index = stepAt(tick), step = steps[index], scale = camera.scale;
  const present = [...neutralsAt(index, view), ...actorsBetween(steps, tick, view)];
  const own = present.filter((actor) => actor.seat === view), remembered = rememberedAt(steps, index, view);
  // A remembered unit still counts once its last place is in sight again, but it is plainly no longer there.
  const actors = [...remembered.filter((actor) => !isInSight(actor, own, -SIGHT_SLACK)), ...present];
  aim(field);
  field.drawImage(ground.canvas, 0, 0);
  drawOre(steps, index, view);
  if (view !== null && replay.fog) drawFog(step[view], own);
  actors.sort((a, b) => a.kind.shape.layer - b.kind.shape.layer).forEach((actor) => drawActor(field, actor, scale));
  for (const { start, end, place } of replay.battles) {
    if (place && start <= index && index <= end) drawRing(field, ...place, BATTLE_RADIUS, 1.5 / scale, [5 / scale, 5 / scale]);
  }
  return { drawn: actors, known: [...remembered, ...present] };
}

function describe({ kind, seat, health, remembered, seenAt }) {
  if (seat === null) return `${capital(kind.title)}, neutral`;
  const seen = remembered ? `, as last seen${seenAt === undefined ? "" : ` at ${clock(seenAt)}`}` : "";
  return `${capital(kind.title)} of ${names[seat]}, ${health}% health${seen}`;
}

// Names what is under the pointer, or under the cross-hair that stands in for it while the keyboard has the map.
function namePointed(actors) {
  const aimed = !camera.pointer && viewport.matches(":focus-visible"), pixel = aimed ? camera.middle : camera.pointer;
  const actor = pixel && actorUnder(actors, ...camera.cellAt(pixel), (aimed ? 12 : 4) / camera.scale);
  element("cross").hidden = !aimed;
  element("pointed").textContent = actor ? describe(actor) : "";
  if (!actor) return;
  const radius = actor.kind.shape.radius ?? Math.hypot(...actor.kind.size) / 2;
  drawRing(field, actor.x, actor.y, radius + 3 / camera.scale, 2 / camera.scale);
}

function drawKey(kinds) {
  const fill = (...styles) => icon((pen) => styles.forEach((fillStyle) => Object.assign(pen, { fillStyle }).fillRect(-2, -2, 4, 4)));
  const onMap = (grid, value) => grid.some((row) => row.includes(value));
  const shapes = Object.values(SHAPES).filter((shape) => kinds.some((kind) => kind.shape === shape));
  const entries = [
    ...shapes.map((shape) => [actorIcon(shape), shape.title]),
    replay.neutrals.length && [actorIcon(SHAPES.building, { seat: null }), "neutral oil derrick"],
    [actorIcon(SHAPES.vehicle, { health: 40, y: 0.25 }), "health, once damaged"],
    [icon((pen) => drawRing(pen, 0, 0, 1.1, 0.2, [0.5, 0.4])), "battle"],
    ...["ore", "gems"].map((title, at) => onMap(replay.map.ore, at + 1) && [fill(rgb(replay.colours.ore[at])), title]),
    ...replay.terrains.map((title, at) => onMap(replay.map.terrain, at) && [fill(rgb(replay.colours.terrain[at])), title]),
    replay.fog && [fill(FOG), "fog"],
    replay.fog && [fill(FOG, SHROUD), "unexplored"],
    replay.fog && [actorIcon(SHAPES.building, { remembered: true }), "last seen"],
  ];
  element("key").append(...entries.filter(Boolean).map((entry) => make("li", {}, ...entry)));
}
