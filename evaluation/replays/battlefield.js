// Drawing the map, the ore, the actors and one side's fog. Coordinates are cells.
const BUILDING = 0, DEFENCE = 1, INFANTRY = 2, VEHICLE = 3;
const columns = replay.map.terrain[0].length, rows = replay.map.terrain.length;
const zoom = Math.floor(1280 / Math.max(columns, rows));

function layer(canvas = document.createElement("canvas")) {
  canvas.width = columns * zoom;
  canvas.height = rows * zoom;
  const pen = canvas.getContext("2d");
  pen.scale(zoom, zoom);
  return pen;
}

const field = layer(document.getElementById("map")), ground = layer(), fog = layer();
const oreCells = new Map(); // by block: the cells that held ore at the start
replay.map.terrain.forEach((row, y) => [...row].forEach((terrain, x) => {
  ground.fillStyle = rgb(replay.colours.terrain[terrain]);
  ground.fillRect(x, y, 1, 1);
  const ore = Number(replay.map.ore[y][x]);
  const block = Math.floor(y / replay.block) * replay.blocks + Math.floor(x / replay.block);
  if (ore) oreCells.set(block, [...(oreCells.get(block) ?? []), [x, y, replay.colours.ore[ore - 1]]]);
}));

// Ore is recorded by block, so a block's cells fade together.
function drawOre(step, first, view) {
  for (const [block, cells] of oreCells) {
    const left = view === null ? Math.min(step[0].ore[block], step[1].ore[block]) : step[view].ore[block];
    for (const [x, y, colour] of cells) {
      field.fillStyle = rgb(colour, 0.8 * Math.min(1, left / first[0].ore[block]));
      field.fillRect(x + 0.12, y + 0.12, 0.76, 0.76);
    }
  }
}

function drawFog(frame, own) {
  fog.globalCompositeOperation = "copy";
  fog.fillStyle = "rgba(0, 0, 0, 0.45)";
  fog.fillRect(0, 0, columns, rows);
  fog.globalCompositeOperation = "source-over";
  fog.fillStyle = "rgba(0, 0, 0, 0.8)";
  frame.explored.forEach((seen, block) => {
    const x = block % replay.blocks, y = Math.floor(block / replay.blocks);
    if (!seen) fog.fillRect(x * replay.block, y * replay.block, replay.block, replay.block);
  });
  fog.globalCompositeOperation = "destination-out";
  fog.fillStyle = "black";
  for (const actor of own) {
    fog.beginPath();
    fog.arc(actor.x, actor.y, actor.kind.sight, 0, 2 * Math.PI);
    fog.fill();
  }
  field.drawImage(fog.canvas, 0, 0, columns, rows);
}

function drawActor({ x, y, kind, seat, health, remembered }) {
  const [width, height] = kind.size, colour = rgb(replay.seats[seat].colour, remembered ? 0.45 : 1);
  const polygon = (...corners) => corners.forEach(([dx, dy]) => field.lineTo(x + dx, y + dy));
  const worker = kind.name === "harv" || kind.name === "mcv";
  field.beginPath();
  if (kind.role === BUILDING) field.rect(x - width / 2, y - height / 2, width, height);
  else if (kind.role === DEFENCE) polygon([0, -0.85], [0.85, 0], [0, 0.85], [-0.85, 0]);
  else if (kind.role <= VEHICLE) field.arc(x, y, kind.role === INFANTRY ? 0.3 : 0.6, 0, 2 * Math.PI);
  else polygon([0, -0.8], [0.7, 0.6], [-0.7, 0.6]);
  field.closePath();
  [field.fillStyle, field.strokeStyle] = worker ? ["#14171c", colour] : [colour, "#14171c"];
  field.lineWidth = worker ? 0.28 : 0.08;
  field.fill();
  field.stroke();
  if (kind.role === BUILDING) {
    field.fillStyle = "#14171c";
    field.fillText(kind.name.replace("other_building", ""), x, y, width - 0.2);
  }
  if (health < 100 && kind.role !== INFANTRY) {
    field.fillStyle = health > 50 ? "#7be37b" : health > 25 ? "#ffd75e" : "#ff4040";
    field.fillRect(x - width / 2, y - height / 2 - 0.45, (width * health) / 100, 0.25);
  }
}

// Returns the actors that it drew.
function drawBattlefield(steps, position, view) {
  const step = steps[Math.floor(position)], actors = actorsBetween(steps, position, view);
  field.drawImage(ground.canvas, 0, 0, columns, rows);
  drawOre(step, steps[0], view);
  if (view !== null) drawFog(step[view], actors.filter((actor) => actor.seat === view));
  Object.assign(field, { font: "bold 1px sans-serif", textAlign: "center", textBaseline: "middle" });
  actors.sort((a, b) => a.kind.role - b.kind.role).forEach(drawActor);
  return actors;
}
