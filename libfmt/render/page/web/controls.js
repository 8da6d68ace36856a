// The heading, the toolbar and the footer.

/**
 * @param {string} id
 * @param {boolean} pressed
 * @param {() => void} press
 */
function showSwitch(id, pressed, press) {
  byId(id).setAttribute("aria-pressed", String(pressed));
  byId(id).onclick = press;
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
    part.setAttribute("value", value);
    if (!(part instanceof HTMLButtonElement)) return;
    part.setAttribute("aria-pressed", String(value === current));
    part.onclick = () => choose(value);
  });
  if (control instanceof HTMLSelectElement)
    Object.assign(control, { value: current, onchange: () => choose(control.value) });
  control.hidden = choices.length < 2;
}

/**
 * @param {Profile} profile
 * @param {LabelTally} byLabel
 * @param {string} all what to call every value together
 * @param {string | undefined} current
 * @param {Navigate} navigate
 */
function showPicker({ oddSources }, { key, values, tally }, all, current, navigate) {
  const choices = byWeight(tally, tally, rankNames(values), true).map((item) => {
    const odd = key === "source" && oddSources.includes(values[item]) ? ", unlike the rest" : "";
    return [`=${values[item]}`, `${valueText(key, values[item])} (${percent(tally.share(item), 1)}${odd})`];
  });
  const chosen = current === undefined ? "*" : `=${current}`;
  if (current !== undefined && !choices.some(([value]) => value === chosen))
    choices.push([chosen, `${valueText(key, current)} (${percent(0, 1)})`]);
  const offered = choices.length > 1 || current !== undefined ? choices : [];
  showChoice(key, [["*", all], ...offered], chosen, (value) => navigate({ [key]: value }));
}

const tallyPools = remembering(tallyLabel);
const tallySources = remembering(tallyLabel);
const findIdleShare = remembering(idleShare);

/**
 * The controls that choose samples.
 * @param {Profile} profile
 * @param {State} state
 * @param {Choice} choice
 * @param {Navigate} navigate
 */
function showToolbar(profile, state, { weighed, filters, groups, hideIdle, keys }, navigate) {
  const { kind, role } = weighed;
  const kinds = profile.kinds
    .filter((other) => !other.empty || other === kind)
    .map(({ name }) => [name, visible(name)]);
  showChoice("kind", kinds, kind.name, (name) => navigate({ kind: name, zoom: "", idle: "" }));
  const weights = [
    ["total", ["Total", "Time", "Bytes"][kind.columns[TOTAL]?.dimension ?? 0]],
    ["count", "Count"],
  ];
  showChoice(
    "weight",
    kind.columns.every(Boolean) ? weights : [],
    role === TOTAL ? "total" : "count",
    (weight) => navigate({ weight }),
  );
  const idle = findIdleShare(weighed, groups);
  showSwitch("idle", hideIdle, () => navigate({ idle: hideIdle ? "show" : "hide" }));
  Object.assign(byId("idle"), {
    textContent: `Hide idle (${percent(idle ?? 0, 0)})`,
    hidden: idle === undefined,
  });
  showSwitch("own", Boolean(state.own), () => navigate({ own: state.own ? "" : "1", zoom: "" }));
  byId("own").hidden = !profile.isOwn.includes(1);

  const pools = tallyPools(profile, weighed, filters, hideIdle, "pool");
  showPicker(profile, pools, "All threads", filters.get("pool"), navigate);
  const sources = tallySources(profile, weighed, filters, hideIdle, "source");
  showPicker(profile, sources, "All sources", filters.get("source"), navigate);
  byId("source").hidden ||= profile.isDiff;
  const groupings = [["", "No grouping"], ...keys.map((key) => [key, `Group by ${visible(key)}`])];
  showChoice("by", groupings, keys.includes(state.by) ? state.by : "", (by) => navigate({ by, table: "" }));
  Object.assign(byId("filter"), {
    hidden: !state.label,
    textContent: `${visible(state.label)}: ${valueText(state.label, state.value)} \u00d7`,
    onclick: () => navigate(filtering(state.label, undefined)),
  });
}

/**
 * The controls that say how the graph is drawn.
 * @param {Profile} profile
 * @param {State} state
 * @param {Navigate} navigate
 */
function showGraphControls(profile, state, navigate) {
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
  showSwitch("table", showsTable(state), () => navigate({ table: showsTable(state) ? "0" : "1" }, true));
}

/**
 * @param {Scene} scene
 * @param {string} search
 */
function showMatched({ boxes: { profile }, matches, matched }, search) {
  /** @type {HTMLInputElement} */
  const field = byId("search");
  if (field.value !== search) field.value = search;
  byId("results").hidden = !matched;
  byId("position").textContent = "";
  if (!matches || !matched) return;
  const tally = new StackTally(matched, 1);
  tally.add(0, 0, profile.tree.stacks);
  const figures = describeWeight(tally, 0).slice(0, 2);
  const problem = matches.problem || (tally.items().length ? "" : "Matches only outside this selection");
  byId("steps").hidden = Boolean(problem);
  Object.assign(byId("matched"), {
    textContent: problem || `${sharesIn(figures)} matched${matches.hint}`,
    title: figures.join(" \u2192 "),
    className: problem ? "problem" : "",
  });
}

/** A graph that starts at a recursive function differs from the lists of its callers and callees. */
const showRecursion = remembering((/** @type {Boxes} */ { profile, selected, root, upward }) => {
  const neighbours = root.name < 0 ? undefined : tallyNeighbours(profile, selected, root.name);
  byId("recursion").hidden = !neighbours?.recurs;
  if (!neighbours) return;
  const [all, outermost] = neighbours[upward ? "callers" : "callees"].map((tally) => tally.items().length);
  byId("recursion").textContent =
    `This function is recursive. The graph starts at its outermost call in each stack, so that a sample counts ` +
    `once. That call has ${outermost} of its ${counted(all, upward ? "caller" : "callee")}.`;
});

/**
 * @param {Boxes} boxes
 * @param {Weighed} weighed
 */
function showFooter({ profile, selected }, { kind, role, column, from, to }) {
  const { series, counts } = selected;
  const { stacks } = profile.tree;
  const countColumn = kind.columns[COUNT];
  const [amount, base] = series.slice(0, 2).map((sums) => fullAmount(sums.exactly(stacks), column));
  const scaled = column.workRatio ? "compared for each operation" : "each scaled to 100%";
  const scaling = profile.unscaled ? "not scaled: shares are of the base" : scaled;
  const has = (/** @type {string} */ type) =>
    role === TOTAL && profile.caveats.some((caveat) => caveat.kind === kind.name && caveat.type === type);
  const certainty = has("lower_bound") ? "at least " : has("estimate") ? "about " : "";
  const parts = [
    base ? `base ${base} \u2192 new ${amount}, ${scaling}` : certainty + amount,
    counts && countColumn && exactAmount(counts.exactly(stacks), countColumn),
    kind.timed &&
      to - from < profile.slices &&
      `from ${spanText(from * profile.sliceLength, to * profile.sliceLength)}`,
  ];
  const total =
    (kind.name === column.noun ? "" : `${visible(kind.name)}: `) + parts.filter(Boolean).join(", ");
  // The exact amounts are elements of their own, which a narrow window leaves out.
  byId("total").replaceChildren(
    ...total.split(/( \([^()]*\))/).map((text, i) => (i % 2 ? element("span", {}, text) : text)),
  );
  const narrow = { text: "too narrow to draw", colour: NARROW_COLOUR };
  const entries = [...legendOf(profile, selected), narrow].map(({ text, colour }) => {
    const swatch = element("i", { hidden: !colour });
    swatch.style.background = colour ?? "";
    return element("span", {}, swatch, text);
  });
  byId("legend").replaceChildren(...entries);
}

/** @param {Profile} profile */
function showHeading({ title, isDiff, producer, start, duration, inputs }) {
  document.title = byId("title").textContent = visible(title || (isDiff ? "Comparison" : "Flame graph"));
  const about = [
    visible(producer),
    start,
    duration && `${timeText(duration)} recorded`,
    inputs > 1 && `${inputs} inputs`,
  ];
  byId("about").textContent = byId("about").title = (isDiff ? [] : about).filter(Boolean).join(" \u00b7 ");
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
