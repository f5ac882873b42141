// Unpacking the recording, whose layout packing.py describes, and what every other script needs.
const replay = JSON.parse(document.getElementById("replay").textContent);
const last = replay.ticks.length - 1, lastTick = Math.max(replay.ticks[last], 1);
const COLUMNS = 6, SEEN = 1, REMEMBERED = 2;

const element = (id) => document.getElementById(id);
const names = replay.seats.map((_, seat) => element(`name${seat}`).textContent);
const rgb = (colour, alpha = 1) => `rgba(${colour}, ${alpha})`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const figure = new Intl.NumberFormat("en").format;

// Strings among `children` become text nodes, so no name can be markup.
function make(name, attributes = {}, ...children) {
  const drawn = ["svg", "line", "polyline", "path", "rect", "text", "title"].includes(name);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

function clock(tick) {
  const seconds = Math.floor(tick / replay.ticks_per_second);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

const stepAt = (tick) => Math.max(replay.ticks.findLastIndex((each) => each <= tick), 0);

// Resolves to [step][seat] of {own, known, explored, ore}. A table holds COLUMNS numbers for each actor.
async function unpackSteps() {
  const letters = atob(replay.steps), packed = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) packed[at] = letters.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let offset = 0;
  const take = (length) => bytes.slice(offset, (offset += length));

  function takeTable(before) {
    const [low, high] = take(2), count = low + 256 * high, size = COLUMNS * count;
    const planes = take(2 * size), table = new Uint16Array(size);
    for (let row = 0, id = 0, old = 0; row < count; row++) {
      table[row * COLUMNS] = id += planes[row] + 256 * planes[size + row];
      while (old < before.length && before[old] < id) old += COLUMNS;
      for (let column = 1, at = count + row; column < COLUMNS; column++, at += count) {
        const word = planes[at] + 256 * planes[size + at], change = (word >> 1) ^ -(word & 1);
        table[row * COLUMNS + column] = change + (before[old] === id ? before[old + column] : 0);
      }
    }
    return table;
  }

  let step = replay.seats.map(() => ({ own: new Uint16Array(), known: new Uint16Array() }));
  return replay.ticks.map(() => (step = step.map(({ own, known }) => (
    { own: takeTable(own), known: takeTable(known), explored: take(replay.blocks ** 2), ore: take(replay.blocks ** 2) }
  ))));
}

function actorsOf(table, seat) {
  const actors = [];
  for (let at = 0; at < table.length; at += COLUMNS) {
    actors.push({
      seat,
      id: table[at],
      x: table[at + 1] / replay.subcells,
      y: table[at + 2] / replay.subcells,
      kind: replay.kinds[table[at + 3]],
      health: table[at + 4],
      seen: table[at + 5] === SEEN,
      remembered: table[at + 5] === REMEMBERED,
      heading: 0,
    });
  }
  return actors;
}

// What `view` (a seat, or null for everything) shows at a step.
function actorsAt(step, view) {
  if (view === null) return step.flatMap((frame, seat) => actorsOf(frame.own, seat));
  const other = 1 - view, seen = actorsOf(step[other].own, other).filter((actor) => actor.seen);
  return [...actorsOf(step[view].own, view), ...seen, ...actorsOf(step[view].known, other)];
}

// The buildings that are still neutral at step `index`, as far as `view` knows. Their seat is null.
function neutralsAt(index, view) {
  return replay.neutrals
    .filter(({ steps }) => index < (view === null ? Math.min(...steps) : steps[view]))
    .map(({ kind, x, y }) => ({ seat: null, x, y, kind: replay.kinds[kind], health: 100 }));
}

// What `view` shows at any tick, with units moved part of the way to where they are next.
function actorsBetween(steps, tick, view) {
  const index = stepAt(tick), actors = actorsAt(steps[index], view);
  if (index === last) return actors;
  const share = (tick - replay.ticks[index]) / (replay.ticks[index + 1] - replay.ticks[index] || 1);
  const next = new Map(actorsAt(steps[index + 1], view).map((actor) => [actor.id * 2 + actor.seat, actor]));
  for (const actor of actors) {
    const to = next.get(actor.id * 2 + actor.seat) ?? actor, dx = to.x - actor.x, dy = to.y - actor.y;
    if (dx || dy) actor.heading = Math.atan2(dx, -dy);
    actor.x += dx * share;
    actor.y += dy * share;
  }
  return actors;
}
