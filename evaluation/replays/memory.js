// The enemy units that a side has seen and lost sight of. The recording already holds the buildings that it remembers.
const MEMORY_TICKS = 8 * 60 * replay.ticks_per_second;
const SIGHT_SLACK = 2; // cells that a unit may move between two recorded steps

const stands = (kind) => [SHAPES.building, SHAPES.defence].includes(kind.shape);
const isInSight = (actor, watchers, slack = 0) =>
  watchers.some(({ x, y, kind }) => (x - actor.x) ** 2 + (y - actor.y) ** 2 <= (kind.sight + slack) ** 2);

// Each absence is a unit as it was last seen, with the steps `from` which and `until` which it is remembered.
// It ends when the unit is seen again or is destroyed within sight. A death under fog ends nothing.
function absencesOf(steps, view) {
  const other = 1 - view, absences = [], open = new Map();
  let inView = [], alive = [];
  steps.forEach((step, index) => {
    const units = actorsAt(step, view).filter((actor) => actor.seat === other && !stands(actor.kind));
    const before = alive, ids = (actors) => new Set(actors.map(({ id }) => id));
    alive = actorsOf(step[other].own, other);
    const seen = ids(units), living = ids(alive), watchers = actorsOf(step[view].own, view);
    for (const actor of inView.filter(({ id }) => living.has(id) && !seen.has(id))) {
      open.set(actor.id, { actor, from: index, until: Infinity });
      absences.push(open.get(actor.id));
    }
    const killed = before.filter((actor) => open.has(actor.id) && !living.has(actor.id) && isInSight(actor, watchers, SIGHT_SLACK));
    for (const { id } of [...units, ...killed]) {
      if (open.has(id)) open.get(id).until = index;
      open.delete(id);
    }
    inView = units;
  });
  return absences;
}

const absencesByView = [];
function rememberedAt(steps, index, view) {
  if (view === null) return [];
  absencesByView[view] ??= absencesOf(steps, view);
  return absencesByView[view]
    .filter(({ from, until }) => from <= index && index < until && replay.ticks[index] - replay.ticks[from] < MEMORY_TICKS)
    .map(({ actor, from }) => ({ ...actor, remembered: true, seenAt: replay.ticks[from - 1] }));
}
