// How each kind of actor looks. A shape follows from its role, so a new kind needs nothing here. Sizes are cells.
const INK = "#14171c", NEUTRAL = [205, 205, 195];
const WING = [[0, -1.2], [0.22, -0.3], [1.1, 0.35], [0.2, 0.3], [0.5, 1], [0, 0.75]];
// The roles are drawn in this order, from the ground up.
const SHAPES = {
  building: { title: "building" },
  defence: { title: "defence", radius: 0.85, corners: [[0, -0.85], [0.85, 0], [0, 0.85], [-0.85, 0]] },
  ship: { title: "ship", radius: 0.9, corners: [[0, -1.1], [0.5, -0.3], [0.5, 0.9], [-0.5, 0.9], [-0.5, -0.3]], turns: true },
  worker: { title: "harvester or MCV", radius: 0.65 },
  vehicle: { title: "vehicle", radius: 0.6 },
  infantry: { title: "infantry", radius: 0.32 },
  aircraft: { title: "aircraft", radius: 1, corners: [...WING, ...WING.map(([x, y]) => [-x, y]).reverse()], turns: true },
};
Object.values(SHAPES).forEach((shape, layer) => (shape.layer = layer));

for (const kind of replay.kinds) {
  const words = kind.title.split(" ");
  kind.shape = kind.role === "vehicle" && !kind.fights ? SHAPES.worker : SHAPES[kind.role] ?? SHAPES.building;
  kind.initials = words.length > 1 ? words.map((word) => word[0]).join("").toUpperCase() : capital(words[0].slice(0, 3));
}

// `scale` is the screen's pixels to a cell, which decides how much of a building's name fits.
function drawActor(pen, { x, y, kind, seat, health, remembered, heading }, scale) {
  const { shape, size: [width, height] } = kind, colour = rgb(replay.seats[seat]?.colour ?? NEUTRAL, remembered ? 0.5 : 1);
  pen.beginPath();
  if (shape.corners) {
    const angle = shape.turns ? heading : 0, cos = Math.cos(angle), sin = Math.sin(angle);
    for (const [dx, dy] of shape.corners) pen.lineTo(x + dx * cos - dy * sin, y + dx * sin + dy * cos);
    pen.closePath();
  } else if (shape.radius) pen.arc(x, y, shape.radius, 0, 2 * Math.PI);
  else pen.rect(x - width / 2, y - height / 2, width, height);
  const hollow = shape === SHAPES.worker, flies = shape === SHAPES.aircraft;
  pen.fillStyle = hollow ? INK : colour;
  pen.strokeStyle = hollow ? colour : flies ? "#fff" : INK;
  pen.lineWidth = hollow ? 0.28 : flies ? 0.12 : 0.08;
  pen.fill();
  pen.stroke();
  if (shape === SHAPES.building && scale * width >= 11) drawName(pen, x, y, kind, scale);
  if (health < 100 && (shape !== SHAPES.infantry || scale >= 14)) {
    const span = Math.max(width, 2 * (shape.radius ?? 0));
    pen.fillStyle = health > 50 ? "#7be37b" : health > 25 ? "#ffd75e" : "#ff4040";
    pen.fillRect(x - span / 2, y - (shape.radius ?? height / 2) - 0.35, (span * health) / 100, 0.22);
  }
}

function drawName(pen, x, y, kind, scale) {
  const [width, height] = kind.size, words = capital(kind.title).split(" ");
  const lines = scale * width >= 52 && scale * height >= 12 * words.length ? words : [kind.initials];
  const pixels = Math.min(11, 1.25 * scale);
  pen.save();
  pen.translate(x, y);
  pen.scale(1 / scale, 1 / scale);
  Object.assign(pen, { fillStyle: INK, font: `bold ${pixels}px sans-serif`, textAlign: "center", textBaseline: "middle" });
  lines.forEach((line, row) => pen.fillText(line, 0, (row - (lines.length - 1) / 2) * pixels + 0.5, scale * width - 2));
  pen.restore();
}

// The topmost actor whose shape holds the point; failing that, the nearest unit within `reach`.
function actorUnder(actors, x, y, reach) {
  const distance = (actor) => Math.hypot(actor.x - x, actor.y - y);
  const nearest = (some) => some.reduce((best, actor) => (best && distance(best) < distance(actor) ? best : actor), null);
  const units = actors.filter((actor) => actor.kind.shape.radius && distance(actor) <= actor.kind.shape.radius + reach);
  const hit = units.filter((actor) => distance(actor) <= actor.kind.shape.radius);
  const top = Math.max(...hit.map((actor) => actor.kind.shape.layer));
  const inside = ({ kind: { shape, size }, ...at }) =>
    !shape.radius && Math.abs(at.x - x) <= size[0] / 2 && Math.abs(at.y - y) <= size[1] / 2;
  return nearest(hit.filter((actor) => actor.kind.shape.layer === top)) ?? actors.findLast(inside) ?? nearest(units);
}

// A small picture for the key or the table of forces: three cells of open ground, painted on by `paint`.
function icon(paint) {
  const canvas = make("canvas", { class: "icon", width: 48, height: 48, "aria-hidden": "true" }), pen = canvas.getContext("2d");
  pen.fillStyle = rgb(replay.colours.terrain[replay.terrains.indexOf("clear")]);
  pen.fillRect(0, 0, 48, 48);
  pen.setTransform(16, 0, 0, 16, 24, 24);
  paint(pen);
  return canvas;
}

const actorIcon = (shape, changes = {}) => icon((pen) => {
  const enlarged = (shape.radius ?? 1) ** -0.7;
  pen.scale(enlarged, enlarged);
  drawActor(pen, { x: 0, y: 0, kind: { shape, size: [2, 2] }, seat: 0, health: 100, heading: 0, ...changes }, 0);
});
