// Each side's decisions, and the stances that follow from them. An order's name tells which squad it is for.
const SQUADS = {
  army: /^(attack_|siege|harass|defend|rally|retreat)/,
  raiders: /^(raid_|recall_raiders)/,
  guard: /^(post|release)_guard/,
  aircraft: /^(strike_|air_defend)/,
  scout: /^scout/,
};
const FIRST_STANCES = { army: "defend", aircraft: "air_defend" };
const ALWAYS_KEY = /^(build_|expand|nuke|paratroopers)/;

// A key decision is a building, an expansion, a strike by a support power, a squad's change of orders, or the
// first of any other action. The army's or the aircraft's stance, chosen again, changes nothing and is left out.
function decisionsOf(seat, number) {
  const chosen = new Set(), standing = { ...FIRST_STANCES }, decisions = [];
  seat.actions?.slice(0, -1).forEach((action, index) => {
    const meaning = seat.meanings[action];
    if (!meaning) return;
    const squad = Object.keys(SQUADS).find((each) => SQUADS[each].test(meaning.name));
    const key = squad ? standing[squad] !== meaning.name : !chosen.has(action) || ALWAYS_KEY.test(meaning.name);
    if (squad) standing[squad] = meaning.name;
    chosen.add(action);
    if (key || !(squad in FIRST_STANCES)) decisions.push({ tick: index * replay.decision_ticks, seat: number, key, squad, ...meaning });
  });
  return decisions;
}

const decisions = replay.seats.map(decisionsOf);

// Under the map: each army's stance, and the last orders of the squads that are detached from it.
function showStances(tick, view) {
  decisions.forEach((own, seat) => {
    const latest = (test) => own.findLast((each) => each.key && each.tick <= tick && test(each));
    const orders = own.filter((each) => each.sort === "order");
    // A user's Spec may have orders of its own, which name no squad. Then its last order is shown.
    const foreign = orders.length && !orders.some((each) => each.squad);
    const stance = foreign ? orders.findLast((each) => each.tick <= tick) : latest((each) => each.squad === "army");
    const others = ["raiders", "aircraft", "guard"].map((squad) => latest((each) => each.squad === squad))
      .filter((each) => each && !/^(recall|release)_/.test(each.name));
    let lines = [`${foreign ? "Last order" : "Army"}: ${stance?.title ?? (foreign ? "none" : FIRST_STANCES.army)}`, others.map((each) => each.title).join(", ")];
    if (!replay.seats[seat].actions) lines = ["Orders not recorded", ""];
    else if (view === 1 - seat) lines = ["Orders unknown", ""];
    const box = element(`stance${seat}`);
    if (!box.firstChild) box.append(make("b"), make("small"));
    lines.forEach((line, at) => setText(box.children[at], line));
  });
}
