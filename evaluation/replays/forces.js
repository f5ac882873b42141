// What each side has at this moment. The rows are the kinds of the whole game, so that none jumps about.
function kindsIn(steps) {
  const met = new Set();
  for (const { own, known } of steps.flat()) {
    for (const table of [own, known]) for (let at = 3; at < table.length; at += COLUMNS) met.add(table[at]);
  }
  return replay.kinds.filter((_, number) => met.has(number));
}

// Returns the function that fills in the table.
function startForces(kinds) {
  const rowsOf = new Map();
  for (const [title, some] of [["Units", kinds.filter((kind) => !stands(kind))], ["Buildings", kinds.filter(stands)]]) {
    const heads = names.map((name, number) =>
      make("th", { scope: "col", class: `seat${number}`, "aria-label": name, title: name }, "■"));
    for (const kind of some.sort((a, b) => a.shape.layer - b.shape.layer)) {
      const mark = kind.shape === SHAPES.building ? make("span", { class: "initials", "aria-hidden": "true" }, kind.initials) : actorIcon(kind.shape);
      const name = make("th", { scope: "row" }, mark, make("span", { class: "kind" }, capital(kind.title)));
      rowsOf.set(kind, make("tr", {}, name, make("td", { class: "seat0" }), make("td", { class: "seat1" })));
    }
    element("forces").append(make(
      "table", {},
      make("thead", {}, make("tr", {}, make("th", { scope: "col" }, title), ...heads)),
      make("tbody", {}, ...some.map((kind) => rowsOf.get(kind))),
    ));
  }
  return (actors, view) => {
    const counts = new Map(kinds.map((kind) => [kind, [0, 0]]));
    for (const { kind, seat } of actors) if (seat !== null) counts.get(kind)[seat]++;
    for (const [kind, row] of rowsOf) {
      counts.get(kind).forEach((count, seat) => setText(row.cells[seat + 1], String(count || "·")));
      row.classList.toggle("none", !counts.get(kind).some(Boolean));
    }
    const unseen = actors.filter((actor) => actor.seenAt !== undefined).length;
    const recalled = unseen ? `, with ${unseen} ${unseen > 1 ? "units" : "unit"} now out of sight` : "";
    setText(element("known"), view === null ? "" : `as far as ${names[view]} knows${recalled}`);
  };
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
