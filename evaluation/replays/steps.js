// Unpacking the recording. recorder.py describes the layout.
const replay = JSON.parse(document.getElementById("replay").textContent);
const ACTOR_BYTES = 8, REMEMBERED = 128;

const rgb = (colour, alpha = 1) => `rgba(${colour}, ${alpha})`;

function clock(tick) {
  const seconds = Math.floor(tick / replay.ticks_per_second);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

// Resolves to [step][seat] of {own, enemies, explored, ore}; the actors stay packed until they are drawn.
async function unpackSteps() {
  const packed = Uint8Array.from(atob(replay.steps), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  let offset = 0;
  const take = (Type, length) => new Type(buffer, (offset += length) - length, length);
  return replay.ticks.map(() => replay.seats.map(() => {
    const counts = take(DataView, 4);
    return {
      own: take(DataView, counts.getUint16(0, true) * ACTOR_BYTES),
      enemies: take(DataView, counts.getUint16(2, true) * ACTOR_BYTES),
      explored: take(Uint8Array, replay.blocks ** 2),
      ore: take(Uint8Array, replay.blocks ** 2),
    };
  }));
}

function unpackActors(bytes, seat) {
  return Array.from({ length: bytes.byteLength / ACTOR_BYTES }, (_, index) => {
    const at = index * ACTOR_BYTES, health = bytes.getUint8(at + 7);
    return {
      seat,
      id: bytes.getUint16(at, true),
      x: bytes.getUint16(at + 2, true) / replay.subcells,
      y: bytes.getUint16(at + 4, true) / replay.subcells,
      kind: replay.kinds[bytes.getUint8(at + 6)],
      health: health % REMEMBERED,
      remembered: health >= REMEMBERED,
    };
  });
}

// What `view` (a seat, or null for everything) shows at a step.
function actorsAt(step, view) {
  if (view === null) return step.flatMap((frame, seat) => unpackActors(frame.own, seat));
  return [...unpackActors(step[view].own, view), ...unpackActors(step[view].enemies, 1 - view)];
}

// The same between two steps, with units moved part of the way.
function actorsBetween(steps, position, view) {
  const index = Math.floor(position), share = position - index;
  const actors = actorsAt(steps[index], view);
  if (share === 0) return actors;
  const next = new Map(actorsAt(steps[index + 1], view).map((actor) => [actor.id * 2 + actor.seat, actor]));
  for (const actor of actors) {
    const to = next.get(actor.id * 2 + actor.seat) ?? actor;
    actor.x += (to.x - actor.x) * share;
    actor.y += (to.y - actor.y) * share;
  }
  return actors;
}
