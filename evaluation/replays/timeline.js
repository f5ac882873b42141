// The game's decisions and battles: as marks along the time axis, and as a list.
const BROWSING_MS = 3000; // for this long after the user has scrolled the list, playback does not scroll it
const battles = replay.battles.map((battle) => ({ ...battle, tick: replay.ticks[battle.start], key: true }));
const happenings = [...battles, ...decisions.flat()].sort((a, b) => a.tick - b.tick);
const battleAt = (tick) => battles.findLast((each) => each.tick <= tick && tick <= replay.ticks[each.end]);
const FILTERS = { key: (each) => each.key, battles: (each) => each.lost, all: () => true };

const inWords = (each) => `${clock(each.tick)} ` + (each.lost
  ? `Battle: ${names.map((name, number) => `${name} lost ${figure(each.lost[number])}`).join(", ")}`
  : `${names[each.seat]}: ${each.title}`);

// Three lanes: the first seat's decisions, the battles, and the second seat's. A battle's bars are its losses.
function drawTimeline(visit) {
  const seek = (tick) => visit({ tick, place: battleAt(tick)?.place });
  const heaviest = Math.max(1, ...battles.flatMap((battle) => battle.lost));
  const marks = happenings.filter(FILTERS.key).map((each) => {
    const hint = make("title", {}, inWords(each));
    if (each.lost) {
      const [up, down] = each.lost.map((credits) => (credits ? 3 + (23 * credits) / heaviest : 0));
      const box = { x: each.tick, width: Math.max(replay.ticks[each.end] - each.tick, lastTick / 150) };
      return make(
        "svg", { class: "battle" }, hint, make("rect", { ...box, class: "span", y: 23, height: 54 }),
        make("rect", { ...box, class: "seat0", y: 50 - up, height: up }),
        make("rect", { ...box, class: "seat1", y: 50, height: down }),
      );
    }
    const length = each.sort === "order" ? 19 : 10, [y1, y2] = each.seat ? [100, 100 - length] : [0, length];
    return make("line", { class: `decision seat${each.seat}`, x1: each.tick, x2: each.tick, y1, y2 }, hint);
  });
  const labels = [["actions", "9%"], ["losses", "37%"], ["losses", "63%"], ["actions", "91%"]].map(([text, y], lane) =>
    make("text", { class: `seat${lane >> 1}`, x: -5, y, dy: 4, "text-anchor": "end" }, text));
  const plot = timePlot("Decisions and battles", marks, labels, seek, 6.5);
  element("timeline").append(plot);
  scrub(element("slider"), plot, seek);
}

function rowOf(each) {
  const words = each.lost
    ? ["Battle: losses ", make("b", { class: "seat0" }, figure(each.lost[0])), " to ", make("b", { class: "seat1" }, figure(each.lost[1]))]
    : [each.title];
  const sort = each.lost ? "fight" : `seat${each.seat}`;
  return make("button", { class: sort, tabindex: -1, "aria-label": inWords(each) }, make("time", {}, clock(each.tick)), make("span", {}, ...words));
}

// Returns the function that moves the list to a tick. The list is one stop for Tab; Up and Down move within it.
function startTimeline(visit, pause) {
  const list = element("events");
  let listed = [], current = null, filter = null, browsedAt = -Infinity;

  function mark(row) {
    if (!row || row === current) return;
    current?.setAttribute("tabindex", -1);
    current?.removeAttribute("aria-current");
    (current = row).setAttribute("tabindex", 0);
    row.setAttribute("aria-current", "true");
    if (performance.now() - browsedAt < BROWSING_MS) return;
    const top = row.offsetTop - list.scrollTop;
    if (top < 0 || top + row.offsetHeight > list.clientHeight) list.scrollTop = row.offsetTop - list.clientHeight / 2;
  }

  function move(tick) {
    if (filter !== element("filter").value) fill();
    if (current?.happening.tick !== tick) mark(list.children[Math.max(listed.findLastIndex((each) => each.tick <= tick), 0)]);
  }

  function fill() {
    filter = element("filter").value;
    listed = happenings.filter(FILTERS[filter]);
    list.replaceChildren(listed.length ? "" : "None in this game.");
    for (const happening of listed) list.append(Object.assign(rowOf(happening), { happening }));
    current = null;
  }

  function choose(row) {
    if (!row) return;
    mark(row);
    row.focus({ preventScroll: true });
    visit(row.happening);
  }

  list.onclick = (event) => choose(event.target.closest("button"));
  list.onkeydown = (event) => {
    const side = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
    if (!side || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    pause();
    browsedAt = -Infinity;
    choose(current?.[side]);
  };
  for (const type of ["wheel", "touchmove"]) list.addEventListener(type, () => (browsedAt = performance.now()), { passive: true });
  drawTimeline(visit);
  return move;
}
