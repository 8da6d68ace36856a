// The panel beside the graph: the functions or the values of a label, and then the chosen function.

const NARROWEST_PANEL = 280;

class Panel {
  side = byId("side");
  lists = Object.fromEntries(
    ["functions", "values", "callers", "callees", "spread"].map((id) => [id, new List(id)]),
  );
  tallyFunctions = remembering(tallyFunctions);
  tallyLabel = remembering(tallyLabel);
  sorted = remembering(
    /** @type {(ranks: Int32Array, key: Tally | undefined, all: Tally, descending: boolean) => (number | string)[]} */
    (ranks, key, all, descending) =>
      key
        ? listed(key, all, ranks, descending)
        : all.items().sort((a, b) => (descending ? -1 : 1) * (ranks[a] - ranks[b])),
  );

  /** @param {Navigate} navigate */
  constructor(navigate) {
    this.navigate = navigate;
    byId("unchoose").onclick = () => navigate({ chosen: "", table: "1" });
    const splitter = byId("splitter");
    const resize = (/** @type {number} */ width) => {
      const kept = Math.max(Math.min(width, innerWidth - NARROWEST_PANEL), NARROWEST_PANEL);
      this.side.style.setProperty("--width", `${kept}px`);
    };
    splitter.onpointerdown = (event) => {
      splitter.setPointerCapture(event.pointerId);
      event.preventDefault();
    };
    splitter.onpointermove = ({ pointerId, clientX }) =>
      splitter.hasPointerCapture(pointerId) && resize(innerWidth - clientX);
    splitter.onkeydown = ({ key }) => {
      const step = { ArrowLeft: 40, ArrowRight: -40 }[key];
      if (step) resize(this.side.offsetWidth + step);
    };
  }

  /**
   * @param {string[]} names
   * @param {Tally[]} tallies
   * @param {Tally} all the one by which a function is new or gone
   * @returns {(item: number) => ListRow}
   */
  functionRows(names, tallies, all) {
    return (item) => ({
      cells: [
        functionCell(names[item], all.scale.isDiff ? all.change(item).presence : ""),
        ...tallies.map((tally) => weightCell(tally, item)),
      ],
      choose: () => this.navigate({ chosen: names[item] }),
    });
  }

  showFunctions = remembering(
    /** @type {(profile: Profile, selected: Selected, sort: string, matches: Matches | undefined) => void} */
    (profile, selected, sort, matches) => {
      const { self, total } = this.tallyFunctions(profile, selected);
      const descending = sort.startsWith("-");
      const column = sort.slice(Number(descending));
      const key = column === "name" ? undefined : column === "total" ? total : self;
      const entries = this.sorted(profile.ranks, key, total, descending);
      this.lists.functions.fill(
        matches ? narrowed(entries, (name) => matches.byName[name]) : entries,
        this.functionRows(profile.names, [self, total], total),
      );
      for (const key of ["name", "self", "total"]) {
        const button = byId(`sort-${key}`);
        const nextDescending = key === column ? !descending : key !== "name";
        button.parentElement?.setAttribute(
          "aria-sort",
          key !== column ? "none" : descending ? "descending" : "ascending",
        );
        button.onclick = () => this.navigate({ sort: (nextDescending ? "-" : "") + key }, true);
      }
    },
  );

  /**
   * Choosing a value keeps only its samples; choosing it again keeps all.
   * @param {List} list
   * @param {Profile} profile
   * @param {LabelTally} byLabel
   * @param {Map<string, string>} filters
   * @param {(item: number) => HTMLElement[]} figures
   */
  listValues(list, profile, byLabel, filters, figures) {
    const { key, values, tally } = byLabel;
    const current = filters.get(key);
    list.fill(listed(tally, tally, rankNames(values)), (item) => ({
      cells: [valueCell(profile, byLabel, item), ...figures(item)],
      choose: () => this.navigate(filtering(key, values[item] === current ? undefined : values[item])),
    }));
    list.mark(current === undefined ? -1 : values.indexOf(current));
  }

  showValues = remembering(
    /** @type {(profile: Profile, byLabel: LabelTally, filters: Map<string, string>) => void} */
    (profile, byLabel, filters) => {
      byId("value-name").textContent = visible(byLabel.key);
      this.listValues(this.lists.values, profile, byLabel, filters, (item) => [
        weightCell(byLabel.tally, item),
      ]);
    },
  );

  showNeighbours = remembering(
    /** @type {(profile: Profile, selected: Selected, chosen: number) => void} */
    (profile, selected, chosen) => {
      const focus = profile.names[chosen];
      const { recurs, ...neighbours } = tallyNeighbours(profile, selected, chosen);
      byId("chosen-name").textContent = visible(focus);
      const figures = Object.entries(this.tallyFunctions(profile, selected)).map(
        ([term, tally]) => `${term} ${sharesIn(describeWeight(tally, chosen))}`,
      );
      byId("chosen-figures").textContent = figures.join(" \u00b7 ");
      byId("chosen").classList.toggle("recurs", recurs);
      for (const [id, tallies] of Object.entries(neighbours)) {
        const [any] = tallies;
        const rows = this.functionRows(profile.names, recurs ? tallies : [any], any);
        this.lists[id].fill(listed(any, any, profile.ranks), rows);
        byId(`count-${id}`).textContent = withCommas(String(any.items().length));
        const direction = id === "callers" ? "up" : "down";
        byId(`graph-${id}`).onclick = () =>
          this.navigate({ focus, direction, zoom: "", ...(isNarrow() && { table: "0" }) });
      }
    },
  );

  /** The chosen function's share of each value of a label. */
  showSpread = remembering(
    /** @type {(profile: Profile, weighed: Weighed, filters: Map<string, string>, hideIdle: boolean, byLabel: LabelTally, chosen: number) => void} */
    (profile, weighed, filters, hideIdle, byLabel, chosen) => {
      const { tree } = profile;
      const endsThere = Uint8Array.from(tree.leaf, (leaf) => Number(tree.name[leaf] === chosen));
      const parts = [endsThere, stacksHolding(tree, markingOnly(profile, chosen))].map(
        (only) => tallyLabel(profile, weighed, filters, hideIdle, byLabel.key, only).tally.series,
      );
      byId("spread-name").textContent = `In each ${visible(byLabel.key)}`;
      this.listValues(this.lists.spread, profile, byLabel, filters, (item) => {
        const scale = scaleOf(profile, weighed.column, [Math.abs(byLabel.tally.series[0].about(item))]);
        return parts.map((series) => weightCell(new Tally(scale, series), item));
      });
    },
  );

  /**
   * @param {State} state
   * @param {Scene} scene
   * @param {Choice} choice
   */
  update(state, { boxes: { profile, selected }, chosen, matches }, { weighed, filters, hideIdle, keys }) {
    const by = keys.includes(state.by) ? state.by : "";
    const key = by || (keys.includes("source") ? "source" : "");
    const spreads = chosen >= 0 && Boolean(key) && !profile.isDiff;
    const byLabel = () => this.tallyLabel(profile, weighed, filters, hideIdle, key);
    byId("function-list").hidden = Boolean(by);
    byId("value-list").hidden = !by;
    byId("chosen").hidden = chosen < 0;
    byId("spread-list").hidden = !spreads;
    this.side.classList.toggle("has-chosen", chosen >= 0);
    if (by) this.showValues(profile, byLabel(), filters);
    else this.showFunctions(profile, selected, state.sort, matches);
    this.lists.functions.mark(chosen);
    if (chosen >= 0) this.showNeighbours(profile, selected, chosen);
    if (spreads) this.showSpread(profile, weighed, filters, hideIdle, byLabel(), chosen);
  }

  /**
   * @param {State} state
   * @param {Scene} scene
   * @param {Choice} choice
   */
  show(state, scene, choice) {
    const focused = document.activeElement;
    const lists = Object.values(this.lists);
    const focusedList = lists.filter(({ body }) => body.contains(focused));
    const hadFocus = this.side.contains(focused);
    const shown = showsTable(state);
    byId("app").classList.toggle("has-table", shown);
    if (shown) this.update(state, scene, choice);
    if (!hadFocus || isShown(focused)) return;
    // What had the focus is gone, so it passes to the nearest thing that is still there.
    const rows = [...focusedList, ...lists].map((list) => list.rows());
    const heirs = rows.map((all) => all.find((row) => row.getAttribute("aria-current") === "true") ?? all[0]);
    [...heirs, byId("unchoose"), byId("scroller")].find(isShown)?.focus();
  }
}
