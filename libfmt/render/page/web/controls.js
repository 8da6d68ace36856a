// The heading, the toolbar and the footer.

/**
 * @param {string} id
 * @param {boolean} pressed
 * @param {() => void} press
 */
function showSwitch(id, pressed, press) {
  Object.assign(byId(id), { ariaPressed: String(pressed), onclick: press });
}

/**
 * A row of buttons or a drop-down list, hidden where there is nothing to choose. Its parts stay while its
 * choices do, and so keep the keyboard's focus.
 * @param {string} id
 * @param {string[][]} choices values and their texts
 * @param {string} current
 * @param {(value: string) => void} choose
 */
function showChoice(id, choices, current, choose) {
  const control = byId(id);
  const tag = control instanceof HTMLSelectElement ? "option" : "button";
  while (control.childElementCount > choices.length) control.lastElementChild?.remove();
  choices.forEach(([value, textContent], i) => {
    const part = control.children[i] ?? control.appendChild(element(tag, {}));
    if (part.textContent !== textContent) part.textContent = textContent;
    const ariaPressed = String(value === current);
    Object.assign(part, tag === "button" ? { value, ariaPressed, onclick: () => choose(value) } : { value });
  });
  if (control instanceof HTMLSelectElement)
    Object.assign(control, { value: current, onchange: () => choose(control.value) });
  control.hidden = choices.length < 2;
}

/**
 * @param {"pool" | "source"} key
 * @param {string} plural
 * @param {[string, number][]} shares
 * @param {State} state
 * @param {Navigate} navigate
 */
function showPicker(key, plural, shares, state, navigate) {
  const current = state[key];
  const lacksCurrent = current !== "*" && !shares.some(([name]) => `=${name}` === current);
  /** @type {[string, number][]} */
  const listed = lacksCurrent
    ? [...shares, [current.slice(1), 0]]
    : shares.length > 1 || current !== "*"
      ? shares
      : [];
  const choices = listed.map(([name, share]) => [
    `=${name}`,
    `${visible(name) || `[no_${key}]`} (${percent(share, 1)})`,
  ]);
  showChoice(key, [["*", `All ${plural}`], ...choices], current, (value) => navigate({ [key]: value }));
}

/**
 * @param {Profile} profile
 * @param {State} state
 * @param {Selected} selected
 * @param {ReturnType<typeof sharesOfKind>} shares
 * @param {Navigate} navigate
 */
function showToolbar(profile, state, { kind, column }, shares, navigate) {
  const kinds = profile.kinds
    .filter((other) => !other.empty || other === kind)
    .map(({ name }) => [name, visible(name)]);
  showChoice("kind", kinds, kind.name, (name) => navigate({ kind: name, zoom: "" }));
  const weights = [
    ["total", ["Total", "Time", "Bytes"][kind.columns[TOTAL]?.dimension ?? 0]],
    ["count", "Count"],
  ];
  const role = column === kind.columns[TOTAL] ? "total" : "count";
  showChoice("weight", kind.columns.every(Boolean) ? weights : [], role, (weight) => navigate({ weight }));
  showPicker("pool", "threads", shares.pool, state, navigate);
  showPicker("source", "sources", profile.isDiff ? [] : shares.source, state, navigate);
  const hideIdle = state.idle === "hide";
  showSwitch("idle", hideIdle, () => navigate({ idle: hideIdle ? "show" : "hide" }));
  Object.assign(byId("idle"), {
    textContent: `Hide idle (${percent(shares.idle, 0)})`,
    hidden: !shares.idle,
  });
  showChoice(
    "direction",
    [
      ["down", "Top-down"],
      ["up", "Bottom-up"],
    ],
    state.direction,
    (direction) => navigate({ direction, zoom: "" }),
  );
  showSwitch("icicle", isIcicle(state), () => navigate({ flip: state.flip ? "" : "1" }));
  showChoice(
    "order",
    [
      ["name", "By name"],
      ["width", "Widest first"],
    ],
    state.order,
    (order) => navigate({ order }),
  );
  const widths = [
    ["both", "Widths of both"],
    ["new", "Widths of new"],
    ["base", "Widths of base"],
  ];
  showChoice("widths", profile.isDiff ? widths : [], state.widths, (value) => navigate({ widths: value }));
  showSwitch("table", Boolean(state.table), () => navigate({ table: state.table ? "" : "1" }, true));
}

/**
 * @param {Scene} scene
 * @param {string} search
 */
function showMatched({ boxes: { selected, profile }, matched }, search) {
  /** @type {HTMLInputElement} */
  const field = byId("search");
  if (field.value !== search) field.value = search;
  byId("results").hidden = !matched;
  if (!matched) return;
  const figures = describeWeight(selected, (sums) => sums.exactly(profile.tree.stacks), matched).slice(0, 2);
  const shares = figures.map((text) => text.split(" ")[0]);
  Object.assign(byId("matched"), {
    textContent: `${shares.join(" \u2192 ")} matched`,
    title: figures.join(" \u2192 "),
  });
}

/** @param {Boxes} boxes */
function showFooter({ profile, selected }) {
  const { kind, column, value, base, counts } = selected;
  const { stacks } = profile.tree;
  const countColumn = kind.columns[COUNT];
  const amount = fullAmount(value.exactly(stacks), column);
  const scaling = profile.unscaled ? "not scaled: shares are of the base" : "each scaled to 100%";
  const parts = [
    base ? `base ${fullAmount(base.exactly(stacks), column)} \u2192 new ${amount}, ${scaling}` : amount,
    counts && countColumn && exactAmount(counts.exactly(stacks), countColumn),
  ];
  byId("total").textContent =
    (kind.name === unitWord(column) ? "" : `${visible(kind.name)}: `) + parts.filter(Boolean).join(", ");
  const narrow = { text: "too narrow to draw", colour: NARROW_COLOUR };
  const entries = [...legendOf(profile, selected), narrow].map(({ text, colour }) => {
    const swatch = element("i", { hidden: !colour });
    swatch.style.background = colour ?? "";
    return element("span", {}, swatch, text);
  });
  byId("legend").replaceChildren(...entries);
}

/** @param {Profile} profile */
function showHeading({ title, isDiff, producer, start, duration, inputs, notes, narrowFramesCut }) {
  document.title = byId("title").textContent = visible(title || (isDiff ? "Comparison" : "Flame graph"));
  const about = [
    visible(producer),
    start && `${new Date(start).toISOString().slice(0, 19).replace("T", " ")} UTC`,
    duration && `${inHumanUnits(duration * 1e6, 1)} recorded`,
    inputs > 1 && `${inputs} inputs`,
  ];
  byId("about").textContent = byId("about").title = (isDiff ? [] : about).filter(Boolean).join(" \u00b7 ");
  const cut =
    "Frames narrower than --minwidth are left out. Their weight counts as that of the frame before them.";
  const texts = narrowFramesCut ? [cut, ...notes] : notes;
  const [summary, list] = byId("notes").children;
  byId("notes").hidden = !texts.length;
  summary.textContent = `${texts.length} ${texts.length > 1 ? "notes" : "note"}`;
  for (const text of texts) list.append(element("li", {}, visible(text)));
}

/**
 * What an image says under its title.
 * @param {State} state
 */
function captionOf({ pool, source, idle, from, to, search, direction }) {
  const parts = [
    byId("total").textContent,
    pool !== "*" && `threads: ${pool.slice(1)}`,
    source !== "*" && `source: ${source.slice(1)}`,
    idle === "hide" && "without idle threads",
    (from || to) &&
      !byId("time").hidden &&
      `${clockText(Number(from))} to ${to ? clockText(Number(to)) : "the end"}`,
    direction === "up" && "bottom-up",
    search && `${search}: ${byId("matched").textContent}`,
  ];
  return visible(parts.filter(Boolean).join(" \u00b7 "));
}

/** @param {() => void} repaint */
function followTheme(repaint) {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  const apply = (/** @type {boolean} */ dark) => {
    document.documentElement.classList.toggle("dark", dark);
    showSwitch("theme", dark, () => apply(!dark));
    repaint();
  };
  preference.onchange = () => apply(preference.matches);
  apply(preference.matches);
}
