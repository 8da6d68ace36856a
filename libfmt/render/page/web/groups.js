// Samples by their labels. A group is a set of labels; each row of samples belongs to one.

/**
 * A label's values, and by group the index of its value. A group without the label has the value "".
 * @param {Profile} profile
 * @param {string} key
 */
function valuesOf({ labels, groups }, key) {
  /** @type {Map<string, number>} */
  const indexes = new Map();
  const ofGroup = Int32Array.from(groups, (group) => {
    const value = labels[group.find((label) => labels[label][0] === key) ?? -1]?.[1] ?? "";
    if (!indexes.has(value)) indexes.set(value, indexes.size);
    return indexes.get(value) ?? 0;
  });
  return { values: [...indexes.keys()], ofGroup };
}

/**
 * The labels that a kind's samples have. A comparison needs them on both sides, or all would look new or gone.
 * @param {Profile} profile
 * @param {Kind} kind
 */
function keysOf({ labels, groups, isBase, isDiff }, kind) {
  const [now, before] = [new Set(), new Set()];
  for (const group of new Set(kind.samples().group))
    for (const label of groups[group]) (isBase[group] ? before : now).add(labels[label][0]);
  return /** @type {string[]} */ (
    [...now].filter((key) => !isDiff || (before.has(key) && key !== "source")).sort()
  );
}

/**
 * The values that labels must have.
 * @param {string} pool
 * @param {string} source
 * @param {string} label
 * @param {string} value
 * @returns {Map<string, string>}
 */
function filtersOf(pool, source, label, value) {
  const filters = new Map(label ? [[label, value]] : []);
  if (pool !== "*") filters.set("pool", pool.slice(1));
  if (source !== "*") filters.set("source", source.slice(1));
  return filters;
}

/**
 * The change of state that keeps only one value of a label, or all of them again.
 * @param {string} key
 * @param {string | undefined} value
 * @returns {Partial<State>}
 */
function filtering(key, value) {
  if (key === "pool" || key === "source") return { [key]: value === undefined ? "*" : `=${value}` };
  return value === undefined ? { label: "", value: "" } : { label: key, value };
}

/**
 * By group: whether it passes the filters, but for that on the label `except`.
 * @param {Profile} profile
 * @param {Map<string, string>} filters
 * @param {string} [except]
 */
function keptGroups(profile, filters, except) {
  const kept = new Uint8Array(profile.groups.length).fill(1);
  for (const [key, wanted] of filters) {
    if (key === except) continue;
    const { values, ofGroup } = valuesOf(profile, key);
    ofGroup.forEach((value, group) => (kept[group] &= Number(values[value] === wanted)));
  }
  return kept;
}

/**
 * The weight of each value of a label, among what the other controls select.
 * @param {Profile} profile
 * @param {Weighed} weighed
 * @param {Map<string, string>} filters
 * @param {boolean} hideIdle
 * @param {string} key
 * @param {Uint8Array} [only] by stack: whether it counts
 */
function tallyLabel(profile, weighed, filters, hideIdle, key, only) {
  const { rows, group, stack } = weighed.kind.samples();
  const { values, ofGroup } = valuesOf(profile, key);
  const kept = keptRows(weighed.kind, keptGroups(profile, filters, key), hideIdle);
  const placeOf = new Int32Array(rows);
  for (let row = 0; row < rows; row++) {
    placeOf[row] = ofGroup[group[row]];
    if (only) kept[row] &= only[stack[row]];
  }
  const series = sumRows(profile, weighed, kept, placeOf, values.length);
  const sizes = series.map((amounts) => values.reduce((sum, _, i) => sum + Math.abs(amounts.about(i)), 0));
  return { key, values, tally: new Tally(scaleOf(profile, weighed.column, sizes), series) };
}

/** @typedef {ReturnType<typeof tallyLabel>} LabelTally */

/**
 * The idle threads' share of what the other controls select; undefined if the kind has none at all.
 * @param {Weighed} weighed
 * @param {Uint8Array} kept by group
 */
function idleShare({ kind, weights }, kept) {
  const { rows, group, idle } = kind.samples();
  const sums = [0, 0];
  for (let row = 0; row < rows; row++) if (kept[group[row]]) sums[idle[row]] += Math.abs(weights.about(row));
  return idle.includes(1) ? sums[1] / (sums[0] + sums[1] || 1) : undefined;
}

/**
 * @param {string} key
 * @param {string} value
 */
function valueText(key, value) {
  return visible(value || `[no_${key}]`);
}
