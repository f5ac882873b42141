// How much of each block's ore is left, worked out from what the two sides saw.
// A side's figure for a block covers only the cells that it has seen, so a low figure may just mean a partial view.
// Only a fall in the figure shows mining, and the side that mines always sees it.

// Returns [step][seat] of the highest figure that the side has had for each block so far.
function orePeaks(steps) {
  let peaks = replay.seats.map(() => new Uint8Array(replay.blocks ** 2));
  return steps.map((step) => (peaks = peaks.map((before, seat) => {
    const { ore } = step[seat];
    return ore.some((now, block) => now > before[block]) ? before.map((peak, block) => Math.max(peak, ore[block])) : before;
  })));
}

// The share of a block's ore that is left, from 0 to 1. `view` is a seat, or null for everything.
function oreLeft(step, peaks, block, view) {
  const sides = step.map(({ ore }, seat) => ({ now: ore[block], peak: peaks[seat][block] }));
  const miner = sides[0].peak - sides[0].now >= sides[1].peak - sides[1].now ? sides[0] : sides[1];
  const left = miner.peak ? miner.now / miner.peak : 1;
  if (view === null) return left;
  const { now } = sides[view];
  return now ? Math.max(left, now / Math.max(sides[0].peak, sides[1].peak)) : 0;
}
