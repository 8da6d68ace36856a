// The cells of the tables, and the order of their rows.

/**
 * Where room is short, the package gives way first and then the class, so that the method stays.
 * @param {string} name
 * @param {string} [badge]
 */
function functionCell(name, badge) {
  const text = visible(name);
  const short = shortName(text);
  const method = /(?:\.|::)[^.:()\s]+(?:\(.*| .*|:\d+)?$/.exec(short)?.[0] ?? "";
  const parts = [
    element("span", {}, short.slice(0, short.length - method.length)),
    element("span", { className: "method" }, method),
    badge ? element("mark", { className: badge }, badge) : "",
    element("small", {}, packageOf(text).slice(0, -1)),
  ];
  return element("td", { title: text }, element("div", {}, ...parts));
}

/**
 * @param {Profile} profile
 * @param {LabelTally} byLabel
 * @param {number} item
 */
function valueCell({ oddSources }, { key, values }, item) {
  const text = valueText(key, values[item]);
  const odd = key === "source" && oddSources.includes(values[item]);
  const parts = [
    element("span", {}, text),
    odd ? element("mark", { className: "new" }, "unlike the rest") : "",
  ];
  return element("td", { title: text }, element("div", {}, ...parts));
}

/**
 * @param {Tally} tally
 * @param {number} item
 */
function weightCell(tally, item) {
  const { isDiff, column } = tally.scale;
  const [first, second, third] = describeWeight(tally, item);
  const cell = element("td", { title: isDiff ? `${first} \u2192 ${second}: ${third}` : first });
  let share = tally.share(item);
  if (isDiff) {
    const { change, real } = tally.change(item);
    cell.append(points((share = change)));
    cell.className = !real ? "noise" : change > 0 ? "more" : "less";
  } else {
    const amount = briefAmount(tally.series[0].exactly(item), column);
    cell.append(element("small", {}, amount), element("span", {}, percent(share, share < 0.9995 ? 1 : 0)));
  }
  cell.style.setProperty("--share", `${100 * Math.abs(share)}%`);
  return cell;
}

/**
 * Items by the size of their weight.
 * @param {Tally} key
 * @param {Tally} all has every item, and breaks ties
 * @param {ArrayLike<number>} ranks break the ties that are left
 * @param {boolean} descending
 */
function byWeight(key, all, ranks, descending) {
  const items = all.items();
  const [sizes, ties] = [key, all].map((tally) => {
    const shares = new Float64Array(ranks.length);
    for (const item of items) shares[item] = Math.abs(tally.share(item));
    return shares;
  });
  const sign = descending ? -1 : 1;
  return items.sort((a, b) => sign * (sizes[a] - sizes[b] || ties[a] - ties[b]) || ranks[a] - ranks[b]);
}

/**
 * The items in the order to list them. A comparison goes as in the report: gains, losses, and then the changes
 * that chance can explain, each under a heading.
 * @param {Tally} key
 * @param {Tally} all
 * @param {ArrayLike<number>} ranks
 * @returns {(number | string)[]}
 */
function listed(key, all, ranks, descending = true) {
  if (!key.scale.isDiff) return byWeight(key, all, ranks, descending);
  const changes = byWeight(key, all, ranks, true)
    .map((item) => ({ item, ...key.change(item) }))
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  /** @type {(heading: string, test: (change: (typeof changes)[0]) => boolean) => (number | string)[]} */
  const section = (heading, test) => {
    const items = changes.filter(test).map(({ item }) => item);
    return items.length ? [heading, ...items] : [];
  };
  const gains = section("Gains", ({ real, change }) => real && change > 0);
  const losses = section("Losses", ({ real, change }) => real && change < 0);
  const noise = section(key.scale.sizes[2] ? "Within sampling noise" : "Unchanged", ({ real }) => !real);
  return (descending ? [gains, losses, noise] : [losses, gains, noise]).flat();
}

/**
 * Leaves out the items that fail a test, and the headings that then have none.
 * @param {(number | string)[]} entries
 * @param {(item: number) => unknown} test
 */
function narrowed(entries, test) {
  return entries
    .filter((entry) => typeof entry === "string" || test(entry))
    .filter((entry, i, all) => typeof entry === "number" || typeof all[i + 1] === "number");
}
