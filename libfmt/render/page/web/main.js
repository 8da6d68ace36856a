// Ties the parts together: each change of state makes a scene, from whatever is left of the last one.

/**
 * @typedef {object} Choice which samples count
 * @property {Weighed} weighed
 * @property {Map<string, string>} filters
 * @property {boolean} hideIdle
 * @property {Uint8Array} groups by group: whether it passes the filters
 * @property {Uint8Array} kept by row: whether it counts
 * @property {string[]} keys the labels that the kind has
 */

class Page {
  weigh = remembering(weigh);
  filtersOf = remembering(filtersOf);
  keptGroups = remembering(keptGroups);
  keptRows = remembering(keptRows);
  keysOf = remembering(keysOf);
  withOwnCodeOnly = remembering(withOwnCodeOnly);
  select = remembering(select);
  findMatches = remembering(findMatches);
  matchedSums = remembering(matchedSums);
  makeBoxes = remembering(
    (/** @type {ConstructorParameters<typeof Boxes>} */ ...given) => new Boxes(...given),
  );
  makeTour = remembering(
    (/** @type {ConstructorParameters<typeof MatchTour>} */ ...given) => new MatchTour(...given),
  );

  /** @type {Navigate} */
  navigate = (changes, replace = false) => {
    this.state = { ...this.state, ...changes };
    writeState(this.state, this.first, replace);
    this.show();
  };

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.first = firstState(profile);
    this.state = readState(this.first);
    this.graph = new Graph(this.compose(this.choose()), this.navigate);
    this.timeline = new Timeline(profile, this.navigate);
    this.panel = new Panel(this.navigate);
    showHeading(profile);
    this.findings = new Findings(profile, this.first, this.navigate);
    this.listen();
    followTheme(() => this.show());
  }

  /** @returns {Choice} */
  choose() {
    const { profile, state } = this;
    const named = (/** @type {string} */ wanted) => profile.kinds.find(({ name }) => name === wanted);
    const kind = named(state.kind) ?? named(profile.firstKind) ?? profile.kinds[0];
    const role = !kind.columns[TOTAL] || (state.weight === "count" && kind.columns[COUNT]) ? COUNT : TOTAL;
    const [from, to] = kind.timed ? slicesBetween(profile, state.from, state.to) : [0, 1];
    const hideIdle = state.idle ? state.idle === "hide" : kind.setsIdleAside;
    const filters = this.filtersOf(state.pool, state.source, state.label, state.value);
    const groups = this.keptGroups(profile, filters);
    const kept = this.keptRows(kind, groups, hideIdle);
    return {
      weighed: this.weigh(kind, role, from, to),
      filters,
      hideIdle,
      groups,
      kept,
      keys: this.keysOf(profile, kind),
    };
  }

  /**
   * @param {Choice} choice
   * @returns {Scene}
   */
  compose({ weighed, kept }) {
    const { state } = this;
    const selected = this.select(this.profile, weighed, kept, state.widths);
    const profile = state.own ? this.withOwnCodeOnly(this.profile) : this.profile;
    const [focus, chosen] = [state.focus, state.chosen].map((name) =>
      name ? profile.names.indexOf(name) : -1,
    );
    const boxes = this.makeBoxes(profile, selected, state.direction === "up", focus, state.order);
    const matches = state.search.trim() ? this.findMatches(profile, state.search) : undefined;
    const matched = matches && this.matchedSums(selected, matches);
    const zoomed = boxes.follow(zoomNames(state.zoom));
    return { boxes, zoomed, icicle: isIcicle(state), chosen, matches, matched };
  }

  show() {
    const { profile, state, navigate } = this;
    const choice = this.choose();
    const scene = this.compose(choice);
    showToolbar(profile, state, choice, navigate);
    showGraphControls(profile, state, navigate);
    showMatched(scene, state.search);
    showRecursion(scene.boxes);
    showFooter(scene.boxes, choice.weighed);
    showNotes(profile, choice.weighed.kind);
    this.findings.show(state);
    this.panel.show(state, scene, choice);
    this.timeline.show(state, choice, scene.matches);
    this.graph.show(scene);
  }

  /** @param {number} step */
  visitMatch(step) {
    const { boxes, matches, matched } = this.graph.scene;
    const tour = matches && matched && this.makeTour(boxes, matches, matched.width);
    const box = tour?.move(step);
    if (!tour || !box) return;
    this.navigate({ zoom: zoomOf(box), ...(isNarrow() && { table: "0" }) });
    byId("position").textContent = tour.position();
  }

  goToGraph() {
    if (!isShown(byId("scroller"))) this.navigate({ table: "0" }, true);
    byId("scroller").focus();
    this.graph.reach(this.graph.scene.zoomed);
  }

  goToTable() {
    if (!showsTable(this.state)) this.navigate({ table: "1" }, true);
    [...byId("side").querySelectorAll("tr")].find((row) => !row.tabIndex && isShown(row))?.focus();
  }

  listen() {
    /** @type {HTMLInputElement} */
    const search = byId("search");
    /** @type {HTMLDialogElement} */
    const help = byId("help");
    // A search is one step in the history, not one for each letter.
    search.oninput = () =>
      this.navigate({ search: search.value }, Boolean(this.state.search && search.value));
    search.onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") this.visitMatch(shiftKey ? -1 : 1);
    };
    byId("next").onclick = () => this.visitMatch(1);
    byId("previous").onclick = () => this.visitMatch(-1);
    byId("skip").onclick = () => this.goToGraph();
    byId("save").onclick = () =>
      this.graph.save([document.title, ...captionOf(this.state, this.graph.scene, this.choose())]);
    byId("help-button").onclick = () => help.showModal();
    addEventListener("popstate", () => {
      this.state = readState(this.first);
      this.show();
    });
    // The ratio of pixels changes with the browser's zoom, and from screen to screen.
    addEventListener("resize", () => this.show());
    addEventListener("keydown", (event) => {
      const { key, target } = event;
      const command = event.ctrlKey || event.metaKey;
      const typing =
        command || event.altKey || target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
      if (help.open) return;
      if (command ? key === "f" : !typing && key === "/") search.select();
      else if (key === "Escape")
        this.navigate(this.state.search ? { search: "" } : this.state.zoom ? { zoom: "" } : { focus: "" });
      else if (!typing && key.toLowerCase() === "n") this.visitMatch(event.shiftKey ? -1 : 1);
      else if (!typing && key === "g") this.goToGraph();
      else if (!typing && key === "t") this.goToTable();
      else if (!typing && key === "?") help.showModal();
      else return;
      event.preventDefault();
    });
  }
}

unpackProfile(byId("data").textContent ?? "").then(
  (profile) => {
    byId("data").remove();
    byId("loading").remove();
    byId("app").hidden = false;
    new Page(profile);
  },
  (error) =>
    (byId("loading").textContent =
      `The profile in this page cannot be read; the file may be damaged. ${error}`),
);
