// The view, which lives in the address's fragment. Only what differs from the page's first view is written there.

/** @param {Profile} profile */
function firstState(profile) {
  return {
    kind: profile.firstKind,
    weight: profile.firstWeight,
    /** "*" for all, or "=" and a name; so is `source` */
    pool: "*",
    source: "*",
    /** any other label, and the one value of it that is kept */
    label: "",
    value: "",
    /** "show" or "hide"; "" does as the report does for the kind */
    idle: "",
    /** whether only the user's own frames are shown */
    own: "",
    /** milliseconds from the start, as are the timeline's own ends */
    from: "",
    to: "",
    left: "",
    right: "",
    /** the timeline's lane that is drawn taller */
    lane: "",
    direction: profile.reversed ? "up" : "down",
    /** whether the root is at the other edge than is usual for the direction */
    flip: profile.inverted ? "1" : "",
    order: "name",
    widths: "both",
    /** the function that the graph starts at */
    focus: "",
    /** the names from the root to the zoomed frame, as numbers in base 36 */
    zoom: "",
    search: profile.highlight,
    /** the function whose callers and callees are listed */
    chosen: "",
    /** "1" or "0"; "" leaves it to `showsTable` */
    table: "",
    /** the label whose values the table lists in place of the functions */
    by: "",
    sort: profile.isDiff ? "-total" : "-self",
  };
}

/** @typedef {ReturnType<typeof firstState>} State */
/** @typedef {(changes: Partial<State>, replace?: boolean) => void} Navigate */

/** @param {State} first */
function readState(first) {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(first).map(([key, value]) => [key, given.get(key) ?? value]);
  return /** @type {State} */ (Object.fromEntries(entries));
}

/**
 * @param {State} state
 * @param {State} first
 */
function fragmentOf(state, first) {
  const changed = Object.entries(state).filter(
    ([key, value]) => value !== first[/** @type {keyof State} */ (key)],
  );
  return String(new URLSearchParams(changed));
}

/**
 * @param {State} state
 * @param {State} first
 * @param {boolean} replace true where the change is not worth a step in the history
 */
function writeState(state, first, replace) {
  const fragment = fragmentOf(state, first);
  if (fragment === location.hash.slice(1)) return;
  try {
    history[replace ? "replaceState" : "pushState"](null, "", `#${fragment}`);
  } catch {
    // Sandboxed frames and rate limits refuse this. The view changes all the same.
  }
}

/** @param {string} zoom */
function zoomNames(zoom) {
  return zoom ? zoom.split(".").map((name) => parseInt(name, 36)) : [];
}

/** @param {Box} box */
function zoomOf(box) {
  return pathTo(box)
    .slice(1)
    .map(({ name }) => name.toString(36))
    .join(".");
}

/** @param {State} state */
function isIcicle({ direction, flip }) {
  return (direction === "up") !== Boolean(flip);
}

/** @param {State} state */
function showsTable({ table, chosen, by }) {
  return table ? table === "1" : !isNarrow() || Boolean(chosen || by);
}
