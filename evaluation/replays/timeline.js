// The game's decisions and battles: as marks along the time axis, and as a list.
// A key decision is a building, the first unit of its kind, or an order other than the one before.
function decisionsOf(seat, number) {
  const trained = new Set(), decisions = [];
  let standing = null;
  seat.actions?.slice(0, -1).forEach((action, index) => {
    const meaning = seat.meanings[action];
    if (!meaning) return;
    const key = { build: true, train: !trained.has(action), order: action !== standing }[meaning.sort];
    if (meaning.sort === "order") standing = action;
    trained.add(action);
    decisions.push({ tick: index * replay.decision_ticks, seat: number, key, ...meaning });
  });
  return decisions;
}

const battles = replay.battles.map((battle) => ({ ...battle, tick: replay.ticks[battle.start], key: true }));
const happenings = [...battles, ...replay.seats.flatMap(decisionsOf)].sort((a, b) => a.tick - b.tick);
const FILTERS = { key: (each) => each.key, battles: (each) => each.lost, all: () => true };

const inWords = (each) => `${clock(each.tick)} ` + (each.lost
  ? `Battle: ${replay.seats.map((seat, number) => `${seat.name} lost ${figure(each.lost[number])}`).join(", ")}`
  : `${replay.seats[each.seat].name}: ${each.title}`);

// Three lanes: the first seat's decisions, the battles, and the second seat's. A battle's bars are its losses.
function drawTimeline(seek, visit) {
  const heaviest = Math.max(1, ...battles.flatMap((battle) => battle.lost));
  const marks = happenings.filter(FILTERS.key).map((each) => {
    const hint = make("title", {}, inWords(each));
    let mark;
    if (each.lost) {
      const [up, down] = each.lost.map((credits) => (credits ? 3 + (23 * credits) / heaviest : 0));
      const box = { x: each.tick, width: Math.max(replay.ticks[each.end] - each.tick, lastTick / 150) };
      mark = make(
        "svg", { class: "battle" }, hint, make("rect", { ...box, class: "span", y: 23, height: 54 }),
        make("rect", { ...box, class: "seat0", y: 50 - up, height: up }),
        make("rect", { ...box, class: "seat1", y: 50, height: down }),
      );
    } else {
      const length = each.sort === "order" ? 19 : 10, [y1, y2] = each.seat ? [100, 100 - length] : [0, length];
      mark = make("line", { class: `decision seat${each.seat}`, x1: each.tick, x2: each.tick, y1, y2 }, hint);
    }
    mark.onpointerdown = (event) => {
      event.stopPropagation();
      visit(each);
    };
    return mark;
  });
  const labels = [["actions", "9%"], ["losses", "37%"], ["losses", "63%"], ["actions", "91%"]].map(([text, y], lane) =>
    make("text", { class: `seat${lane >> 1}`, x: -5, y, dy: 4, "text-anchor": "end" }, text));
  element("timeline").append(timePlot("Decisions and battles", marks, labels, seek, 6.5));
}

function rowOf(each) {
  const words = each.lost
    ? ["Battle: losses ", make("b", { class: "seat0" }, figure(each.lost[0])), " to ", make("b", { class: "seat1" }, figure(each.lost[1]))]
    : [each.title];
  const sort = each.lost ? "fight" : `seat${each.seat}`;
  return make("button", { class: sort, tabindex: -1, "aria-label": inWords(each) }, make("time", {}, clock(each.tick)), make("span", {}, ...words));
}

// Returns the function that moves the list to a tick. The list is one stop for Tab; Up and Down move within it.
function startTimeline(seek, visit) {
  const list = element("events");
  let listed = [], current = null, now = 0;

  function mark(row) {
    if (!row || row === current) return;
    current?.setAttribute("tabindex", -1);
    current?.removeAttribute("aria-current");
    (current = row).setAttribute("tabindex", 0);
    row.setAttribute("aria-current", "true");
    const top = row.offsetTop - list.scrollTop;
    if (top < 0 || top + row.offsetHeight > list.clientHeight) list.scrollTop = row.offsetTop - list.clientHeight / 2;
  }

  function move(tick) {
    now = tick;
    if (current?.happening.tick !== tick) mark(list.children[Math.max(listed.findLastIndex((each) => each.tick <= tick), 0)]);
  }

  function fill() {
    listed = happenings.filter(FILTERS[element("filter").value]);
    list.replaceChildren(listed.length ? "" : "None in this game.");
    for (const happening of listed) list.append(Object.assign(rowOf(happening), { happening }));
    current = null;
    move(now);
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
    choose(current?.[side]);
  };
  element("filter").onchange = fill;
  drawTimeline(seek, visit);
  fill();
  return move;
}
