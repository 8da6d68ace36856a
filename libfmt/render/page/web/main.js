// Ties the parts together: each change of state makes a scene, from whatever is left of the last one.

class Page {
  keptRows = remembering(keptRows);
  select = remembering(select);
  sharesOfKind = remembering(sharesOfKind);
  findMatches = remembering(findMatches);
  matchedSums = remembering(matchedSums);
  sumBySlice = remembering(sumBySlice);
  sumMatchedBySlice = remembering(sumBySlice);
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
    this.graph = new Graph(this.compose().scene, this.navigate);
    this.timeline = new Timeline(profile, this.navigate);
    this.table = new FunctionTable(profile, this.navigate);
    showHeading(profile);
    this.listen();
    followTheme(() => this.show());
  }

  compose() {
    const { profile, state } = this;
    const kind = profile.kinds.find(({ name }) => name === state.kind) ?? profile.kinds[profile.firstKind];
    const role = !kind.columns[TOTAL] || (state.weight === "count" && kind.columns[COUNT]) ? COUNT : TOTAL;
    const kept = this.keptRows(profile, kind, state.pool, state.source, state.idle === "hide");
    const [from, to] = kind.timed ? slicesBetween(profile, state.from, state.to) : [0, 1];
    const selected = this.select(profile, kind, role, kept, from, to, state.widths);
    const [focus, chosen] = [state.focus, state.chosen].map((name) =>
      name ? profile.names.indexOf(name) : -1,
    );
    const boxes = this.makeBoxes(profile, selected, state.direction === "up", focus, state.order);
    const matches = state.search ? this.findMatches(profile, state.search) : undefined;
    const matched = matches && this.matchedSums(selected, matches);
    /** @type {Scene} */
    const scene = {
      boxes,
      zoomed: boxes.follow(zoomNames(state.zoom)),
      icicle: isIcicle(state),
      chosen,
      matches,
      matched,
    };
    return { scene, kind, role, kept };
  }

  show() {
    const { profile, state } = this;
    const { scene, kind, role, kept } = this.compose();
    const layers = kind.timed ? [this.sumBySlice(profile, kind, role, kept)] : [];
    if (kind.timed && scene.matches)
      layers.push(this.sumMatchedBySlice(profile, kind, role, kept, scene.matches.byStack));
    showToolbar(profile, state, scene.boxes.selected, this.sharesOfKind(profile, kind, role), this.navigate);
    showMatched(scene, state.search);
    showFooter(scene.boxes);
    this.table.show(state, scene);
    this.timeline.show(state, layers);
    this.graph.show(scene);
  }

  /** @param {number} step */
  visitMatch(step) {
    const { boxes, matches, matched } = this.graph.scene;
    const box = matches && matched && this.makeTour(boxes, matches, matched.width).move(step);
    if (box) this.graph.zoom(box);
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
    byId("save").onclick = () => this.graph.save([document.title, captionOf(this.state)]);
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
